// The texts of the screens that come before any view. All but the English are model-translated.

const en = {
  loading: "Loading…",
  failed: "We could not load this. Check your connection.",
  unknown: "We could not find that code. Check it, or ask your agent for a new one.",
  signed_out: "You are not signed in. Sign in, then try again.",
  unchanged: "Nothing was changed.",
  limited: "There have been too many attempts. Wait a few minutes.",
  retry: "Try again",
  sign_in: "Sign in",
  user_code: "Enter the code from your agent",
  continue: "Continue",
};

export type Texts = typeof en;

const TEXTS: Record<string, Texts> = {
  en,
  es: {
    loading: "Cargando…",
    failed: "No pudimos cargar esto. Revisa tu conexión.",
    unknown: "No encontramos ese código. Revísalo o pide uno nuevo a tu agente.",
    signed_out: "No has iniciado sesión. Iníciala e inténtalo de nuevo.",
    unchanged: "No se cambió nada.",
    limited: "Hubo demasiados intentos. Espera unos minutos.",
    retry: "Intentar de nuevo",
    sign_in: "Iniciar sesión",
    user_code: "Ingresa el código de tu agente",
    continue: "Continuar",
  },
  pt: {
    loading: "Carregando…",
    failed: "Não foi possível carregar. Verifique a conexão.",
    unknown: "Não encontramos esse código. Confira-o ou peça um novo ao seu agente.",
    signed_out: "Você não iniciou sessão. Entre e tente de novo.",
    unchanged: "Nada foi alterado.",
    limited: "Houve tentativas demais. Aguarde alguns minutos.",
    retry: "Tentar de novo",
    sign_in: "Entrar",
    user_code: "Digite o código do seu agente",
    continue: "Continuar",
  },
  fr: {
    loading: "Chargement…",
    failed: "Le chargement a échoué. Vérifiez votre connexion.",
    unknown: "Ce code est introuvable. Vérifiez-le, ou demandez-en un nouveau à votre agent.",
    signed_out: "Vous n’êtes pas connecté. Connectez-vous, puis réessayez.",
    unchanged: "Rien n’a été modifié.",
    limited: "Il y a eu trop de tentatives. Patientez quelques minutes.",
    retry: "Réessayer",
    sign_in: "Se connecter",
    user_code: "Saisissez le code de votre agent",
    continue: "Continuer",
  },
  de: {
    loading: "Wird geladen…",
    failed: "Das ließ sich nicht laden. Prüfen Sie Ihre Verbindung.",
    unknown:
      "Wir konnten diesen Code nicht finden. Prüfen Sie ihn, oder bitten Sie Ihren Agenten um einen neuen.",
    signed_out: "Sie sind nicht angemeldet. Melden Sie sich an und versuchen Sie es erneut.",
    unchanged: "Es wurde nichts geändert.",
    limited: "Es gab zu viele Versuche. Warten Sie einige Minuten.",
    retry: "Erneut versuchen",
    sign_in: "Anmelden",
    user_code: "Geben Sie den Code Ihres Agenten ein",
    continue: "Weiter",
  },
};

/** The built-in texts for a locale, with the language that they are in. */
export function textsFor(locale: string): [language: string, texts: Texts] {
  const [wanted] = locale.toLowerCase().split(/[^a-z]/);
  return Object.entries(TEXTS).find(([language]) => language === wanted) ?? ["en", en];
}
