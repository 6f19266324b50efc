/**
 * Runs a program of model/regex/program.py by backtracking, and never repeats a state.
 * model/regex/matcher.py mirrors it.
 */

/** @import { RegexProgram } from "../types.js" */
import { assign, Native } from "../core/natives.js";
import { compileRegex } from "../core/text.js";

const UNSET = -1;
const ASCII_COUNT = 128;

/** @type {Map<string, boolean[]>} For each character source, its results by ASCII code. */
const asciiTables = new Native.Map();

/** @param {string} source */
function buildAsciiTable(source) {
  const regex = compileRegex(source);
  const table = [];
  for (let code = 0; code < ASCII_COUNT; code++) table.push(regex.test(String.fromCharCode(code)));
  asciiTables.set(source, table);
  return table;
}

/** Has the members that `RegExp.prototype[Symbol.replace]` needs of a global expression. */
export class RegexMatcher {
  flags = "g";
  global = true;
  lastIndex = 0;
  #program;
  #text;
  #stepCount = 0;
  #stepLimit = 0;
  /** @type {Map<number, number>} From a prefix's ID and the next slot's value to an ID. */
  #slotIds = new Native.Map();

  /** @param {RegexProgram} program @param {string} text */
  constructor(program, text) {
    this.#program = program;
    this.#text = text;
  }

  /** If true, a search has ended without an answer. */
  get hasExceededLimit() {
    return this.#stepCount > this.#stepLimit;
  }

  /** Find the next match in the text. */
  exec() {
    const { stepsPerCharacter, maxSteps, slotCount, groupIndexesByName } = this.#program;
    const text = this.#text;
    if (this.lastIndex > text.length) return null;
    this.#stepLimit = Math.min(this.#stepCount + stepsPerCharacter * (text.length + 1), maxSteps);
    const slots = this.#runInstructions(0, this.lastIndex, Array(slotCount).fill(UNSET));
    if (!slots || this.hasExceededLimit) return null;
    this.lastIndex = slots[1];
    /** @type {(string | undefined)[]} */
    const texts = [];
    for (let slot = 0; slot < slotCount; slot += 2) texts.push(this.#getGroupText(slots, slot));
    const namedTexts = Object.entries(groupIndexesByName).map(([name, indexes]) => [
      name,
      indexes.map((index) => texts[index]).join(""),
    ]);
    const groups = namedTexts.length ? Object.fromEntries(namedTexts) : undefined;
    return assign(texts, { index: slots[0], groups });
  }

  /**
   * @param {number} address @param {number} position @param {number[]} slots
   * @returns {number[] | null}
   */
  #runInstructions(address, position, slots) {
    const { instructions } = this.#program;
    /** @type {[number, number, number[], boolean][]} */
    const alternatives = [];
    const visitedStates = new Native.Set();
    let hasConsumed = true;
    while (!this.hasExceededLimit) {
      const instruction = instructions[address++];
      const operand = instruction[1];
      let isMatching = true;
      switch (instruction[0]) {
        case "character":
          isMatching = this.#testCharacter(operand, instruction[2] < 0 ? position - 1 : position);
          position += instruction[2];
          hasConsumed = true;
          break;
        case "split": {
          this.#stepCount++;
          const row = this.#internSlots(slots) * (this.#text.length + 1) + position;
          const state = (row * instructions.length + address) * 2 + (hasConsumed ? 1 : 0);
          isMatching = !visitedStates.has(state);
          if (isMatching) alternatives.push([instruction[2], position, slots, hasConsumed]);
          visitedStates.add(state);
          address = operand;
          break;
        }
        case "jump":
          address = operand;
          break;
        case "save":
          slots = slots.with(operand, position);
          break;
        case "clear":
          slots = slots.slice().fill(UNSET, operand, instruction[2]);
          break;
        case "enter":
          hasConsumed = false;
          break;
        case "leave":
          isMatching = hasConsumed;
          break;
        case "assert":
          isMatching = this.#testAssertion(operand, position);
          break;
        case "lookaround": {
          const found = this.#runInstructions(address, position, slots);
          isMatching = !found === instruction[2];
          slots = found ?? slots;
          address = operand;
          break;
        }
        case "backreference": {
          const expected = this.#getGroupText(slots, operand) ?? "";
          const start = instruction[2] < 0 ? position - expected.length : position;
          const actual = this.#text.slice(start, start + expected.length);
          isMatching =
            start >= 0 &&
            (instruction[3]
              ? actual.toUpperCase() === expected.toUpperCase()
              : actual === expected);
          position += instruction[2] * expected.length;
          hasConsumed ||= !!expected;
          break;
        }
        default:
          return slots;
      }
      if (isMatching) continue;
      const alternative = alternatives.pop();
      if (!alternative) break;
      [address, position, slots, hasConsumed] = alternative;
    }
    return null;
  }

  /** Return an integer that identifies the referenced slots' values. @param {number[]} slots */
  #internSlots(slots) {
    let id = 0;
    for (const slot of this.#program.referencedSlots) {
      const key = id * (this.#text.length + 2) + slots[slot] - UNSET;
      id = this.#slotIds.get(key) ?? this.#slotIds.size + 1;
      if (id > this.#slotIds.size) this.#slotIds.set(key, id);
    }
    return id;
  }

  /** @param {string} source @param {number} index */
  #testCharacter(source, index) {
    if (index < 0 || index >= this.#text.length) return false;
    const code = this.#text.charCodeAt(index);
    if (code >= ASCII_COUNT) return compileRegex(source).test(this.#text[index]);
    return (asciiTables.get(source) ?? buildAsciiTable(source))[code];
  }

  /** @param {string} source @param {number} position */
  #testAssertion(source, position) {
    if (source === "^") return position === 0;
    if (source === "$") return position === this.#text.length;
    const isWordBefore = this.#testCharacter("\\w", position - 1);
    return (isWordBefore !== this.#testCharacter("\\w", position)) === (source === "\\b");
  }

  /** @param {number[]} slots @param {number} slot The first of a group's two. */
  #getGroupText(slots, slot) {
    const isUnset = slots[slot] === UNSET || slots[slot + 1] === UNSET;
    return isUnset ? undefined : this.#text.slice(slots[slot], slots[slot + 1]);
  }
}
