// The words of the store's own pages. The Spanish is model-translated.

const en = {
  signIn: "Sign in",
  signOut: "Sign out",
  email: "Email",
  password: "Password",
  wrongPassword: "That email or password is not right.",
  example: "This store is an example. Its customers, and their password:",
  agents: "Your agents",
  connect: "Connect an agent",
  consentNeedsScripts:
    "This page needs JavaScript. Turn it on, or open this link in another browser. Nothing is allowed until you approve.",
  agentsNeedScripts:
    "This page needs JavaScript. Turn it on, or use another browser. You can also ask your agent to stop contact.",
};

const es: Texts = {
  signIn: "Iniciar sesión",
  signOut: "Cerrar sesión",
  email: "Correo",
  password: "Contraseña",
  wrongPassword: "El correo o la contraseña no son correctos.",
  example: "Esta tienda es un ejemplo. Sus clientes, y su contraseña:",
  agents: "Tus agentes",
  connect: "Conectar un agente",
  consentNeedsScripts:
    "Esta página necesita JavaScript. Actívalo, o abre este enlace en otro navegador. No se autoriza nada hasta que apruebes.",
  agentsNeedScripts:
    "Esta página necesita JavaScript. Actívalo, o usa otro navegador. También puedes pedir a tu agente que detenga el contacto.",
};

export type Texts = typeof en;

export const TEXTS = { en, es };

export type Language = keyof typeof TEXTS;
