# From the root of the repository: docker build -f deploy/Dockerfile -t foyer .

FROM node:26-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /opt/foyer
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
COPY --from=build /source/package.json /source/foyer.yaml /source/foyer.schema.json ./
RUN chmod +x dist/server/main.js && ln -s /opt/foyer/dist/server/main.js /usr/local/bin/foyer \
  && install -d -o node -g node -m 700 /data

# Mount a directory with foyer.yaml here. Without one, the defaults apply.
WORKDIR /config
ENV HOST=0.0.0.0 PORT=3000 FOYER_DATA=/data
USER node
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["foyer"]
