// Those that change how a session is found, or what it holds.
export const bearer = () => ({ id: "bearer" })
export const customSession = () => ({ id: "custom-session" })
