export function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let fromEnd = 0; fromEnd < digits.length; fromEnd++) {
    const weighted = Number(digits[digits.length - 1 - fromEnd]) * (fromEnd % 2 === 1 ? 2 : 1);
    sum += weighted > 9 ? weighted - 9 : weighted;
  }
  return sum % 10 === 0;
}

export function passesIbanCheck(iban: string): boolean {
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1;
}

/** ISO 7064 MOD 11-2, which ends a Chinese resident id. */
export function passesMod11Check(id: string): boolean {
  let remainder = 0;
  for (const character of id.toUpperCase()) {
    remainder = (remainder * 2 + (character === "X" ? 10 : Number(character))) % 11;
  }
  return remainder === 1;
}
