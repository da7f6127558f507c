// It only changes where `request.ip` is taken from.
export default async function fastifyIp() {}
