/** Attaches Chromium's virtual authenticator to `page`. Returns a function that sends it a DevTools command. */
export async function addAuthenticator(page) {
  // It accepts a conditional request without user input, so those are enabled only if the URL has `autofill`.
  await page.addInitScript(() => {
    if (window.PublicKeyCredential && !location.search.includes('autofill'))
      PublicKeyCredential.isConditionalMediationAvailable = async () => false
  })
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('WebAuthn.enable')
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  })
  return (command, parameters) => devtools.send(`WebAuthn.${command}`, { authenticatorId, ...parameters })
}
