import { randomInt, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { cp, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { createCertificate, createChange, createDirectoryServer, runCommand } from './directory-server.ts'

const SAMBA = '/usr/sbin/samba'
const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'foyer')

export const DOMAIN_DN = 'DC=corp,DC=acme,DC=test'
export const LOCKOUT_THRESHOLD = 5
const REALM = 'corp.acme.test'
export const ADMINISTRATOR = { dn: `Administrator@${REALM}`, password: 'Administers the domain 1' }
const SERVICE_ACCOUNT = { dn: `CN=foyer,CN=Users,${DOMAIN_DN}`, password: 'Searches the domain 1' }

const GROUP_TYPES = { security: '-2147483646', distribution: '2' }
/** Durations are negative counts of 100 ns intervals. */
const THIRTY_MINUTES = '-18000000000'

const encodePassword = (password) => Buffer.from(`"${password}"`, 'utf16le')

/** Provisions the domain ACME, which is slow, once per Samba version. Returns the cached directory. */
async function provisionDomain() {
  const version = (await runCommand(SAMBA, ['--version'])).stdout.trim().replace(/\W+/g, '-')
  const domainDirectory = join(CACHE_DIRECTORY, `samba-${version}`)
  if (existsSync(domainDirectory)) return domainDirectory

  await mkdir(CACHE_DIRECTORY, { recursive: true })
  const directory = await mkdtemp(`${domainDirectory}-`)
  try {
    await writeFile(join(directory, 'empty.conf'), '')
    await runCommand('samba-tool', [
      ...`domain provision --realm=${REALM} --domain=ACME --host-name=dc1 --host-ip=127.0.0.1 --server-role=dc --dns-backend=NONE`.split(
        ' ',
      ),
      `--configfile=${directory}/empty.conf`,
      `--targetdir=${directory}`,
      `--adminpass=${ADMINISTRATOR.password}`,
    ])
    // The cached copy outlives the domain's maximum password age.
    await runCommand('samba-tool', [
      ...'user setexpiry Administrator --noexpiry'.split(' '),
      `--configfile=${directory}/empty.conf`,
      `--URL=${directory}/private/sam.ldb`,
    ])
    await rename(join(directory, 'private'), domainDirectory).catch((error) => {
      // A parallel run has filled the cache first.
      if (error.code !== 'ENOTEMPTY') throw error
    })
  } finally {
    await rm(directory, { recursive: true, force: true })
  }
  return domainDirectory
}

const renderConfig = (directory, ipAddress) => `[global]
netbios name = DC1
realm = ${REALM}
workgroup = ACME
server role = active directory domain controller
server services = ldap
interfaces = ${ipAddress}/8
bind interfaces only = yes
old password allowed period = 0
ldb:nosync = yes
tls keyfile = ${directory}/key.pem
tls certfile = ${directory}/cert.pem
tls cafile = ${directory}/cert.pem
private dir = ${directory}/private
log file = ${directory}/log
ncalrpc dir = ${directory}/ncalrpc
${['lock', 'state', 'cache', 'pid'].map((name) => `${name} directory = ${directory}`).join('\n')}
`

/**
 * Starts Samba as an Active Directory domain controller, on a private copy of the domain. Its ports are fixed
 * at 389 and 636, so each instance listens on a random loopback address of its own. Requires root.
 */
export async function startSamba() {
  if (!existsSync(SAMBA))
    throw new Error(`${SAMBA} is missing. On Debian: apt-get install samba samba-ad-dc samba-ad-provision`)
  const directory = await mkdtemp(join(tmpdir(), 'foyer-samba-'))
  const ipAddress = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`
  const url = `ldaps://${ipAddress}`
  await cp(await provisionDomain(), join(directory, 'private'), { recursive: true })
  await writeFile(join(directory, 'smb.conf'), renderConfig(directory, ipAddress))
  const caFile = await createCertificate(directory, ipAddress)
  const server = createDirectoryServer({
    command: SAMBA,
    args: ['--configfile', join(directory, 'smb.conf'), '--interactive', '--model', 'single'],
    url,
    caFile,
    administrator: ADMINISTRATOR,
  })

  /** Adds an enabled user with a unique name. `attributes` override the defaults, and `undefined` omits one. */
  async function addUser({ username = `user-${randomUUID().slice(0, 8)}`, ...attributes } = {}) {
    const password = attributes.password ?? 'Kept in the domain 1'
    const entry = {
      objectClass: 'user',
      sAMAccountName: username,
      userPrincipalName: `${username}@${REALM}`,
      displayName: `Name of ${username}`,
      mail: `${username}@acme.test`,
      userAccountControl: '512',
      ...attributes,
      password: undefined,
      unicodePwd: encodePassword(password),
    }
    const dn = `CN=${username},CN=Users,${DOMAIN_DN}`
    await server.addEntry(
      dn,
      Object.entries(entry)
        .filter(([, value]) => value !== undefined)
        .map(([type, value]) => createChange('add', type, value).modification),
    )
    return {
      dn,
      username,
      password,
      name: entry.displayName,
      email: entry.mail,
      upn: entry.userPrincipalName,
    }
  }

  /** Applies a fine-grained password policy to `user`. `settings` override its attributes. */
  const addPasswordPolicy = (user, settings) =>
    server.addEntry(`CN=${randomUUID()},CN=Password Settings Container,CN=System,${DOMAIN_DN}`, {
      objectClass: 'msDS-PasswordSettings',
      'msDS-PSOAppliesTo': user.dn,
      'msDS-PasswordSettingsPrecedence': '1',
      'msDS-PasswordReversibleEncryptionEnabled': 'FALSE',
      'msDS-PasswordComplexityEnabled': 'TRUE',
      'msDS-PasswordHistoryLength': '3',
      'msDS-MinimumPasswordLength': '7',
      'msDS-MinimumPasswordAge': '0',
      'msDS-MaximumPasswordAge': '-36288000000000',
      'msDS-LockoutThreshold': String(LOCKOUT_THRESHOLD),
      'msDS-LockoutObservationWindow': THIRTY_MINUTES,
      'msDS-LockoutDuration': THIRTY_MINUTES,
      ...settings,
    })

  await server.start()
  await server.updateEntry(DOMAIN_DN, { lockoutThreshold: String(LOCKOUT_THRESHOLD), minPwdAge: '0' })
  await addUser({ username: 'foyer', password: SERVICE_ACCOUNT.password })
  for (const name of ['Groups', 'Lists'])
    await server.addEntry(`OU=${name},${DOMAIN_DN}`, { objectClass: 'organizationalUnit' })

  return {
    ...server,
    addUser,
    addPasswordPolicy,
    /** Adds a group of `members` (users or groups), and returns its `dn` and `name`. */
    async addGroup(name, members = [], { unit = 'Groups', type = 'security' } = {}) {
      const dn = `CN=${name},OU=${unit},${DOMAIN_DN}`
      await server.addEntry(dn, {
        objectClass: 'group',
        groupType: GROUP_TYPES[type],
        ...(members.length && { member: members.map((member) => member.dn) }),
      })
      return { dn, name }
    },
    setDisplayName: ({ dn }, name) => server.updateEntry(dn, { displayName: name }),
    disableAccount: ({ dn }) => server.updateEntry(dn, { userAccountControl: '514' }),
    expireAccount: ({ dn }) => server.updateEntry(dn, { accountExpires: '132000000000000000' }),
    requirePasswordChange: ({ dn }) => server.updateEntry(dn, { pwdLastSet: '0' }),
    /** Sets the same password again, dated 100 days ago, so that it is past the domain's maximum age. */
    expirePassword: ({ username, password }) =>
      runCommand('faketime', [
        ...'-f -100d samba-tool user setpassword'.split(' '),
        username,
        `--newpassword=${password}`,
        `--configfile=${directory}/smb.conf`,
        `--URL=${directory}/private/sam.ldb`,
      ]),
    resetPassword: ({ dn }, password) => server.updateEntry(dn, { unicodePwd: encodePassword(password) }),
    /** Locks the account for 30 minutes, by failed binds that bypass Foyer. */
    async lockOut({ dn }) {
      for (let count = 0; count < LOCKOUT_THRESHOLD; count++) await server.tryBind({ dn, password: 'wrong' })
    },
    /** Returns a portal's `config` and `env`. `keys` extend the `directory` section; `otherConfig` is appended. */
    getPortalOptions: (keys, otherConfig = '') => ({
      config: `directory: ${JSON.stringify({ kind: 'active-directory', url, caFile, bindDn: SERVICE_ACCOUNT.dn, base: DOMAIN_DN, timeoutSeconds: 15, ...keys })}\n${otherConfig}`,
      env: { FOYER_DIRECTORY_PASSWORD: SERVICE_ACCOUNT.password },
    }),
    async stop() {
      await server.kill()
      await rm(directory, { recursive: true, force: true })
    },
  }
}
