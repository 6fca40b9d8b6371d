// Messages and numbers in the page's language. Django's catalogue script has loaded before this.

export const language = document.documentElement.lang;

const filled = (text, values) => text.replace(/%\((\w+)\)s/g, (_, name) => values[name]);

/** `gettext("Round %(nonce)s", { nonce })`. The text must be a literal, or it is not extracted. */
export const gettext = (text, values = {}) => filled(globalThis.django.gettext(text), values);

/** Fills in `%(count)s` too. */
export function ngettext(singular, plural, count, values = {}) {
  const text = globalThis.django.ngettext(singular, plural, count);
  return filled(text, { count: count.toLocaleString(language), ...values });
}

/** An amount as the API writes it, such as "1234.50". Anything else is shown as it is. */
export function localAmount(text) {
  if (!/^-?\d+\.\d\d$/.test(text)) return text;
  return new Intl.NumberFormat(language, { minimumFractionDigits: 2 }).format(text);
}
