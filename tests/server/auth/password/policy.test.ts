import { expect, test } from 'vitest'
import { verifyPassword } from '../../../../src/server/auth/password/hash.ts'
import { hashNewPassword } from '../../../../src/server/auth/password/policy.ts'

const OWNER = { name: 'Annabel Lee', email: 'annabel.lee@example.com', username: 'annabel' }

test.each([
  ['fourteen chars', 'password-too-short'],
  ['🌧🌩🌪🌫🌬🌭🌮🌯', 'password-too-short'],
  ['long enough '.repeat(22), 'password-too-long'],
  ...[
    'aaaaaaaaaaaaaaaa',
    '                ',
    '1234567890123456',
    'abcdefghijklmnop',
    'qwertyuiopasdfgh',
    '1qaz2wsx3edc4rfv',
    'xkcd7xkcd7xkcd7',
    'passwordpassword',
    'Password12345678!',
    'Football-2027-01-04',
    'Annabel.Lee@example.com',
    'annabel lee 2027!',
  ].map((password) => [password, 'password-too-common']),
])('rejects %j with %s', (password, code) =>
  expect(hashNewPassword(password, OWNER)).rejects.toMatchObject({ code }),
)

test.each([
  'plum tractor violin moss',
  'kT9#vq2Lm!x8Zr4w',
  '床前明月光照着我家的小花猫和老槐树',
  '8305917264092751836',
])('accepts %j and hashes it with Argon2id', async (password) => {
  const hash = await hashNewPassword(password, OWNER)
  expect(hash).toMatch(/^\$argon2id\$v=19\$m=19456,t=2,p=1\$/)
  expect(await verifyPassword(password, hash)).toBe(true)
})
