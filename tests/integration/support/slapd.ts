import { randomUUID } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Control } from 'ldapts'
import { createTempDirectory, findFreePort } from '../../server/support/portal.ts'
import { createCertificate, createChange, createDirectoryServer } from './directory-server.ts'

const SLAPD = '/usr/sbin/slapd'

export const BASE = 'dc=example,dc=com'
const ADMINISTRATOR = { dn: `cn=root,${BASE}`, password: 'root of the test directory' }
const SERVICE_ACCOUNT = { dn: `cn=foyer,${BASE}`, password: 'searches the test directory' }
const DEFAULT_POLICY_DN = `cn=default,ou=policies,${BASE}`

/** A member of `staff` and `R&D (Berlin)`. The name needs escaping in a DN, and again in a filter. */
export const JOHN = {
  dn: `cn=Doe\\, John (EXT),ou=people,${BASE}`,
  name: 'Doe, John (EXT)',
  username: 'jdoe',
  email: 'john.doe@example.com',
  password: 'Jöhn keeps it in the directory',
}
/** Has no group and no email. */
export const LI = {
  dn: `uid=liming,ou=people,${BASE}`,
  name: '李明',
  username: 'liming',
  password: 'also in the directory',
}

/** Lets the administrator write operational attributes. */
const RELAX_RULES_CONTROL = new Control('1.3.6.1.4.1.4203.666.5.12', { critical: true })

/** Returns the GeneralizedTime of `dayCount` days ago. */
export const getTimeDaysAgo = (dayCount) =>
  new Date(Date.now() - dayCount * 86_400_000).toISOString().replace(/[-:T]|\.\d+/g, '')

const createPolicyEntry = (settings) => ({
  objectClass: ['device', 'pwdPolicy'],
  pwdAttribute: 'userPassword',
  pwdMaxAge: String(90 * 86_400),
  pwdCheckQuality: '1',
  pwdMinLength: '8',
  pwdMustChange: 'FALSE',
  pwdSafeModify: 'FALSE',
  ...settings,
})

// Like Active Directory, it treats a DN with no password as an anonymous bind. Unlike it, it requires TLS.
const renderConfig = (directory, dataName = 'data') => `
${['core', 'cosine', 'inetorgperson', 'nis'].map((name) => `include /etc/ldap/schema/${name}.schema`).join('\n')}
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload ppolicy
allow bind_anon_dn
security tls=1
sizelimit unlimited
TLSCertificateFile ${directory}/cert.pem
TLSCertificateKeyFile ${directory}/key.pem
database mdb
dbnosync
directory ${directory}/${dataName}
suffix "${BASE}"
rootdn "${ADMINISTRATOR.dn}"
rootpw "${ADMINISTRATOR.password}"
access to attrs=userPassword by self write by anonymous auth
access to * by dn.exact="${SERVICE_ACCOUNT.dn}" read by anonymous auth
overlay ppolicy
ppolicy_default "${DEFAULT_POLICY_DN}"
`

/**
 * Starts OpenLDAP on loopback with JOHN and LI. It serves LDAPS and StartTLS, with a certificate for 127.0.0.1 only.
 *
 * @param defaultPolicy Attributes of the default ppolicy entry, which otherwise has no lockout.
 */
export async function startSlapd(defaultPolicy = {}) {
  if (!existsSync(SLAPD)) throw new Error(`${SLAPD} is missing. On Debian: apt-get install slapd`)
  const directory = createTempDirectory()
  mkdirSync(join(directory, 'data'))
  writeFileSync(join(directory, 'slapd.conf'), renderConfig(directory))
  const caFile = await createCertificate(directory, '127.0.0.1')
  const ldapsUrl = `ldaps://127.0.0.1:${await findFreePort()}`
  const startTlsUrl = `ldap://127.0.0.1:${await findFreePort()}`
  const server = createDirectoryServer({
    command: SLAPD,
    args: ['-d', 'none', '-f', join(directory, 'slapd.conf'), '-h', `${ldapsUrl} ${startTlsUrl}`],
    url: ldapsUrl,
    caFile,
    administrator: ADMINISTRATOR,
  })

  const backdatePassword = ({ dn }, dayCount) =>
    server.runAsAdministrator((client) =>
      client.modify(
        dn,
        createChange('replace', 'pwdChangedTime', getTimeDaysAgo(dayCount)),
        RELAX_RULES_CONTROL,
      ),
    )

  /** Adds a user. With no arguments it has a unique name and an email. */
  async function addUser(fields = { email: `${randomUUID()}@example.com` }, attributes = {}) {
    const { username = `user-${randomUUID().slice(0, 8)}`, name = username, email } = fields
    const { dn = `uid=${username},ou=people,${BASE}`, password = 'kept in the directory' } = fields
    await server.addEntry(dn, {
      objectClass: ['inetOrgPerson', 'extensibleObject'],
      cn: name,
      sn: name,
      uid: username,
      ...(email && { mail: email }),
      userPassword: password,
      ...attributes,
    })
    // pwdChangedTime has a resolution of one second, and a test may reset the password within it.
    await backdatePassword({ dn }, 1)
    return { dn, name, username, email, password }
  }

  /** Adds a `groupOfNames` of `members`, and returns its `dn` and `name`. */
  async function addGroup(name, members, { unit = 'groups' } = {}) {
    const dn = `cn=${name.replace(/[,=]/g, '\\$&')},ou=${unit},${BASE}`
    await server.addEntry(dn, { objectClass: 'groupOfNames', cn: name, member: members.map(({ dn }) => dn) })
    return { dn, name }
  }

  await server.start()
  await server.addEntry(BASE, { objectClass: ['dcObject', 'organization'], dc: 'example', o: 'Example' })
  for (const ou of ['people', 'groups', 'mailing-lists', 'policies'])
    await server.addEntry(`ou=${ou},${BASE}`, { objectClass: 'organizationalUnit', ou })
  await server.addEntry(DEFAULT_POLICY_DN, createPolicyEntry(defaultPolicy))
  await server.addEntry(SERVICE_ACCOUNT.dn, {
    objectClass: ['organizationalRole', 'simpleSecurityObject'],
    userPassword: SERVICE_ACCOUNT.password,
  })
  await addUser(JOHN)
  await addUser(LI)
  await addGroup('R&D (Berlin)', [JOHN])
  await server.addEntry(`cn=staff,ou=groups,${BASE}`, {
    objectClass: 'posixGroup',
    gidNumber: '100',
    memberUid: JOHN.username,
  })

  return {
    ...server,
    ldapsUrl,
    startTlsUrl,
    addUser,
    addGroup,
    setDisplayName: ({ dn }, name) => server.updateEntry(dn, { cn: name }),
    resetPassword: ({ dn }, password) => server.updateEntry(dn, { userPassword: password }),
    expirePassword: (user) => backdatePassword(user, 100),
    /** Gives `user` a ppolicy entry of their own, with the attributes `settings`. */
    async addPasswordPolicy(user, settings) {
      const dn = `cn=${randomUUID()},ou=policies,${BASE}`
      await server.addEntry(dn, createPolicyEntry(settings))
      await server.updateEntry(user.dn, { pwdPolicySubentry: dn })
    },
    /** Starts a second server on a snapshot of the entries, with the same ids and certificate. The caller kills it. */
    async startCopy() {
      cpSync(join(directory, 'data/data.mdb'), join(directory, 'copy/data.mdb'))
      writeFileSync(join(directory, 'copy.conf'), renderConfig(directory, 'copy'))
      const url = `ldaps://127.0.0.1:${await findFreePort()}`
      const args = ['-d', 'none', '-f', join(directory, 'copy.conf'), '-h', url]
      const copy = createDirectoryServer({ command: SLAPD, args, url, caFile, administrator: ADMINISTRATOR })
      await copy.start()
      return { ...copy, url }
    },
    /** Returns a portal's `config` and `env`. `keys` extend the `directory` section; `otherConfig` is appended. */
    getPortalOptions: (keys, otherConfig = '') => ({
      config: `directory: ${JSON.stringify({ kind: 'ldap', url: ldapsUrl, caFile, bindDn: SERVICE_ACCOUNT.dn, base: BASE, timeoutSeconds: 15, ...keys })}\n${otherConfig}`,
      env: { FOYER_DIRECTORY_PASSWORD: SERVICE_ACCOUNT.password },
    }),
    async stop() {
      await server.kill()
      rmSync(directory, { recursive: true, force: true })
    },
  }
}
