/** The account of every backend under test. Its password has characters that each encoding must escape. */
export const ACCOUNT = { email: 'member@example.com', password: 'seven + lanterns & the bay=星' }
