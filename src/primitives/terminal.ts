/** Control characters, and those that reorder text or break a line. Tabs and line feeds steer nothing. */
const STEERING = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out what could steer a terminal. JSON stays JSON, with the same meaning. */
export function escapeControls(text: string): string {
  return text.replaceAll(
    STEERING,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
