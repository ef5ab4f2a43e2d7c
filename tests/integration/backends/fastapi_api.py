"""FastAPI's OAuth2 password form: `fastapi_api.py PORT`, with one account from the environment."""

import os
import secrets
import sys
import time

import jwt
import uvicorn
from fastapi import Depends, FastAPI, HTTPException
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import OAuth2PasswordBearer, OAuth2PasswordRequestForm

KEY = secrets.token_hex()
TOKEN_LIFETIME_SECONDS = 30 * 60

app = FastAPI()
app.add_middleware(CORSMiddleware, allow_origins=[os.environ["SITE"]], allow_headers=["authorization"])
clock_offset = 0


def create_unauthorized_error(detail):
    return HTTPException(401, detail, headers={"WWW-Authenticate": "Bearer"})


@app.post("/token")
def sign_in(form: OAuth2PasswordRequestForm = Depends()):
    if (form.username, form.password) != (os.environ["ACCOUNT"], os.environ["PASSWORD"]):
        raise create_unauthorized_error("Incorrect username or password")
    claims = {"sub": form.username, "exp": int(time.time()) + clock_offset + TOKEN_LIFETIME_SECONDS}
    return {"access_token": jwt.encode(claims, KEY, "HS256"), "token_type": "bearer"}


@app.get("/users/me")
def get_current_user(token: str = Depends(OAuth2PasswordBearer("token"))):
    try:
        return {"username": jwt.decode(token, KEY, ["HS256"], leeway=-clock_offset)["sub"], "full_name": "Member"}
    except jwt.InvalidTokenError:
        raise create_unauthorized_error("Could not validate credentials")


@app.get("/advance-clock/{minutes}")
def advance_clock(minutes: int):
    """For the tests: advances the clock."""
    global clock_offset
    clock_offset += 60 * minutes


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
