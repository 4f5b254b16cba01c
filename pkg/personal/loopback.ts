/** Whether the URL is on this machine, where plain http is allowed. */
export const isLoopback = ({ hostname }: URL) =>
  ["127.0.0.1", "localhost", "[::1]"].includes(hostname);
