// Reads a query by the rules of src/search/question.rs, which explains them.
// Every word list and weight comes from there as data.

/**
 * @typedef {object} Phrase
 * @property {string[]} words
 * @property {string[]} stems
 * @property {boolean} hasGap
 * @property {string[][]} names
 * @property {string | null} intent
 * @property {boolean} onlyLeading
 * @property {string | null} audience
 * @property {boolean} isLoose
 */
/**
 * @typedef {"pathWords" | "pathStems" | "wholeNames" | "pairs" | "actions" | "actors" | "fillers"
 *   | "audiences" | "determiners" | "predicates" | "modals" | "contextOpeners" | "conditionOpeners"} WordList
 * @typedef {Record<"phrase" | "loose" | "synonym" | "decay" | "verb" | "overruled" | "prefix", number>} Weights
 * @typedef {Record<WordList, string[]>
 *   & { spellings: [string, string][], thesaurus: Phrase[], maxGap: number, longestContraction: number,
 *   weights: Weights }} Language
 * @typedef {Language & { stem(word: string): string, isIndexed(stem: string): boolean }} Lexicon
 * @typedef {{ stems: string[], weight: number }} Reading
 * @typedef {{ readings: Reading[], role: string }} Concept
 */

/** @param {string} word */
const isPlural = (word) => /(?<![sui])s$/.test(word)

/** @type {(word: string, lexicon: Lexicon) => boolean} */
const isFiller = (word, lexicon) => lexicon.fillers.includes(word) || /^\d+$/.test(word)

/** @type {(left: string, right: string) => number} */
function editDistance(left, right) {
  const rows = [Array.from({ length: right.length + 1 }, (_, at) => at)]
  for (let i = 1; i <= left.length; i++) {
    rows[i] = [i]
    for (let j = 1; j <= right.length; j++) {
      const swap =
        i > 1 && j > 1 && left[i - 1] === right[j - 2] && left[i - 2] === right[j - 1]
          ? rows[i - 2][j - 2] + 1
          : Infinity
      rows[i][j] = Math.min(
        rows[i - 1][j] + 1,
        rows[i][j - 1] + 1,
        rows[i - 1][j - 1] + Number(left[i - 1] !== right[j - 1]),
        swap,
      )
    }
  }
  return rows[left.length][right.length]
}

/** @type {(word: string, lexicon: Lexicon) => string} */
function corrected(word, lexicon) {
  const stem = lexicon.stem(word)
  const isKnown =
    isFiller(word, lexicon) || lexicon.isIndexed(stem) || lexicon.thesaurus.some((it) => it.stems.includes(stem))
  if (isKnown || word.length < 4) return word
  /** @param {string} text */
  const letters = (text) => [...text].sort().join("")
  const candidates = [
    ...lexicon.pathWords,
    ...lexicon.thesaurus.flatMap((it) => (it.words.length === 1 ? it.words : [])),
  ]
    .filter(
      (it) =>
        it.length > 2 &&
        it[0] === word[0] &&
        (word.length > 5 || it.length > word.length || letters(it) === letters(word)),
    )
    .sort()
  /** @param {number} distance */
  const within = (distance) => candidates.find((it) => editDistance(word, it) <= distance)
  return within(1) ?? within(word.length > 7 ? 2 : 1) ?? word
}

export class Question {
  /** @type {string | null} */
  intent = null
  /** @type {string | null} */
  audience = null
  /** @type {Concept[]} */
  concepts = []
  role = "Head"
  /** @type {boolean | undefined} */
  headIsPlural
  /** @type {Set<number>} */
  inPhrase = new Set()

  /**
   * @param {string} query
   * @param {Lexicon} lexicon
   */
  constructor(query, lexicon) {
    const spaced = query
      .replace(/['’]s/g, "")
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
    this.lexicon = lexicon
    this.words = (spaced.match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).map((word) => corrected(word, lexicon))
    this.stems = this.words.map(lexicon.stem)
    this.first = Math.max(
      0,
      this.words.findIndex((word) => !isFiller(word, lexicon) && !lexicon.audiences.includes(word)),
    )
    this.words.forEach((_, at) => this.read(at))
    this.finish()
  }

  /** @param {string} stem */
  mentions(stem) {
    const readings = this.concepts.flatMap((it) => it.readings).filter((it) => it.stems.includes(stem))
    return Math.min(1, Math.max(0, ...readings.map((it) => it.weight)))
  }

  /** @param {number} at */
  read(at) {
    const { lexicon } = this
    const { weights } = lexicon
    const [word, stem] = [this.words[at], this.stems[at]]
    const isAlone = !this.joinsNext(at) && !this.joinsNext(at - 1)
    let { readings, isVerb } = this.consultThesaurus(at, isAlone)
    readings.push(...this.contractions(at))
    if (at === this.first && isAlone && !isPlural(word) && lexicon.actions.includes(stem)) {
      this.intent ??= "Act"
      isVerb = false
    }
    const namesAudience = word === "store" && isAlone && this.words.length > 1 && (at === 0 || this.role === "Context")
    if (namesAudience) this.audience = "store"
    if (!isFiller(word, lexicon)) {
      const hasBetterName = readings.some((it) => it.weight > weights.loose) && !lexicon.wholeNames.includes(stem)
      const isOverruled = this.inPhrase.has(at) || namesAudience || hasBetterName
      if (readings.length === 0 && !isVerb && !lexicon.isIndexed(stem) && word.length >= 3) {
        const completions = lexicon.pathWords.filter((it) => it.startsWith(word)).slice(0, 5)
        readings = completions.map((it) => ({ stems: [lexicon.stem(it)], weight: weights.prefix }))
      }
      readings.push({ stems: [stem], weight: isVerb ? weights.verb : isOverruled ? weights.overruled : 1 })
    }
    const role = this.isActor(at, readings) ? "Condition" : this.role
    const namesThing = readings.some((it) => it.weight > weights.loose && lexicon.pathStems.includes(it.stems[0]))
    if (role === "Head" && !isVerb && namesThing) this.headIsPlural = isPlural(word)
    if (readings.length > 0) this.concepts.push({ readings, role })
    if (this.headIsPlural !== undefined && !this.inPhrase.has(at)) this.changeRole(word)
  }

  /** @type {(phrase: Phrase, start: number) => number[]} */
  placesOf({ stems, hasGap }, start) {
    const fixed = hasGap ? stems.slice(0, -1) : stems
    if (!fixed.every((stem, at) => this.stems[start + at] === stem)) return []
    const places = fixed.map((_, at) => start + at)
    if (!hasGap) return places
    const end = start + fixed.length
    const gap = this.stems.slice(end, end + this.lexicon.maxGap + 1).indexOf(stems[fixed.length])
    return gap < 0 ? [] : [...places, end + gap]
  }

  /** @type {(at: number, isAlone: boolean) => { readings: Reading[], isVerb: boolean }} */
  consultThesaurus(at, isAlone) {
    const { thesaurus, weights } = this.lexicon
    /** @param {Phrase} it */
    const mayBeVerb = (it) =>
      (it.words[0].startsWith(this.words[at]) || it.names.length > 0) &&
      (at <= this.first || !it.onlyLeading) &&
      !this.joinsNext(at - 1)
    const usable = thesaurus
      .map((phrase) => ({ phrase, places: this.placesOf(phrase, at) }))
      .filter(({ places }) => places.length > 0 && !places.some((it) => this.inPhrase.has(it)))
      .filter(({ phrase }) => !phrase.onlyLeading || mayBeVerb(phrase))
      .filter(({ phrase, places }) => isAlone || places.length > 1 || phrase.names.length === 0)
    const longest = Math.max(...usable.map((it) => it.places.length))
    const readings = []
    let isVerb = false
    for (const { phrase, places } of usable.filter((it) => it.places.length === longest)) {
      if (phrase.intent && mayBeVerb(phrase)) {
        const overrules =
          phrase.names.length > 0 && !phrase.isLoose && !["List", "Get", "Read"].includes(this.intent ?? "")
        if (!this.intent || overrules) this.intent = phrase.intent
        isVerb ||= phrase.names.length === 0
      }
      this.audience ??= phrase.audience
      const weight = phrase.isLoose ? weights.loose : longest === 1 ? weights.synonym : weights.phrase
      readings.push(...phrase.names.map((stems, rank) => ({ stems, weight: weight * weights.decay ** rank })))
      if (longest > 1) places.forEach((it) => this.inPhrase.add(it))
    }
    return { readings, isVerb }
  }

  /** @type {(at: number) => Reading[]} */
  contractions(at) {
    const { lexicon } = this
    const longest = this.words.slice(at, at + lexicon.longestContraction)
    const phrases = longest.map((_, last) => longest.slice(0, last + 1)).slice(1)
    const short = phrases
      .filter((it) => it.length > 2 && !isFiller(it[0], lexicon) && !isFiller(it[it.length - 1], lexicon))
      .map((it) => it.map((word) => word[0]).join(""))
      .filter((it) => !lexicon.thesaurus.some(({ words }) => words.includes(it)))
    return [...short, ...phrases.map((it) => it.join(""))]
      .map(lexicon.stem)
      .filter((stem) => lexicon.pathStems.includes(stem))
      .map((stem) => ({ stems: [stem], weight: lexicon.weights.phrase }))
  }

  /** @type {(at: number, readings: Reading[]) => boolean} */
  isActor(at, readings) {
    const { actors, predicates, modals } = this.lexicon
    const next = this.words[at + 1] ?? ""
    const isPerson = readings.some((it) => it.stems.length === 1 && actors.includes(it.stems[0]))
    const tellsOfOne =
      !isPlural(this.words[at]) && (predicates.includes(next) || modals.includes(next) || next.endsWith("ed"))
    return isPerson && at === this.first && (tellsOfOne || modals.includes(this.words[at - 1]))
  }

  /** @param {string} word */
  changeRole(word) {
    const { intent } = this
    if (
      (intent === "Add" && ["to", "in"].includes(word)) ||
      ((intent === "Add" || !intent) && ["into", "onto"].includes(word))
    ) {
      this.role = "Target"
      this.intent = "Attach"
    } else if (intent === "Remove" && word === "from") {
      this.role = "Target"
      this.intent = "Detach"
    } else if (intent === "Update" && ["of", "on"].includes(word)) this.role = "Target"
    else if (this.lexicon.conditionOpeners.includes(word)) this.role = "Condition"
    else if (this.lexicon.contextOpeners.includes(word)) this.role = "Context"
  }

  /** @param {number} at */
  joinsNext(at) {
    return at >= 0 && this.lexicon.pairs.includes(this.stems.slice(at, at + 2).join(" "))
  }

  finish() {
    const { words, lexicon } = this
    const isOrder = lexicon.determiners.includes(words[1]) && !isFiller(words[0], lexicon)
    const isMany = this.headIsPlural || words.includes("all") || (this.role === "Head" && isPlural(words.at(-1) ?? ""))
    const isOne = words.includes("one") || words.includes("single")
    if (isOne && (this.intent === "Read" || this.intent === "Get")) this.intent = "Get"
    else if (!this.intent && isOrder) this.intent = "Act"
    else if ([null, "Read", "Get"].includes(this.intent) && isMany) this.intent = "List"
  }
}
