/** An instance that a pickle asks for. It is only described: no name in it is looked up, and nothing is called. */
export class PythonObject {
  state: unknown;
  constructor(
    readonly type: [module: string, name: string],
    readonly args: unknown[],
  ) {}
}

function integerOf(bytes: Buffer): number | bigint {
  const value = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).reverse().toString("hex")}`));
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/**
 * The data in a pickle of protocol 4 or 5, which every Python since 3.8 writes. Dictionaries become maps, and
 * tuples and sets arrays. It throws on anything else. The opcodes are those of Python's `pickletools`.
 */
export function readPickle(pickle: Buffer): unknown {
  const stack: unknown[] = [];
  const marks: number[] = [];
  const memo: unknown[] = [];
  let at = 0;
  const skip = (length: number) => {
    at += length;
    return at - length;
  };
  const unsigned = (width: number) => pickle.readUIntLE(skip(width), width);
  const bytes = (width: number) => pickle.subarray(skip(unsigned(width)), at);
  const last = (count: number) => stack.splice(-count);
  const marked = () => stack.splice(marks.pop() ?? 0);
  const append = (items: unknown[]) => {
    for (const item of items) (stack.at(-1) as unknown[]).push(item);
  };
  const set = (pairs: unknown[]) => {
    for (let key = 0; key < pairs.length; key += 2)
      (stack.at(-1) as Map<unknown, unknown>).set(pairs[key], pairs[key + 1]);
  };
  const describe = ([type, args]: unknown[]) =>
    stack.push(new PythonObject(type as PythonObject["type"], args as unknown[]));
  const steps = {
    128: () => skip(1), // PROTO
    149: () => skip(8), // FRAME
    40: () => marks.push(stack.length), // MARK
    148: () => memo.push(stack.at(-1)), // MEMOIZE
    104: () => stack.push(memo[unsigned(1)]), // BINGET
    106: () => stack.push(memo[unsigned(4)]), // LONG_BINGET
    78: () => stack.push(null), // NONE
    136: () => stack.push(true), // NEWTRUE
    137: () => stack.push(false), // NEWFALSE
    75: () => stack.push(unsigned(1)), // BININT1
    77: () => stack.push(unsigned(2)), // BININT2
    74: () => stack.push(pickle.readInt32LE(skip(4))), // BININT
    138: () => stack.push(integerOf(bytes(1))), // LONG1
    71: () => stack.push(pickle.readDoubleBE(skip(8))), // BINFLOAT
    140: () => stack.push(bytes(1).toString()), // SHORT_BINUNICODE
    88: () => stack.push(bytes(4).toString()), // BINUNICODE
    67: () => stack.push(bytes(1)), // SHORT_BINBYTES
    66: () => stack.push(bytes(4)), // BINBYTES
    41: () => stack.push([]), // EMPTY_TUPLE
    93: () => stack.push([]), // EMPTY_LIST
    143: () => stack.push([]), // EMPTY_SET
    125: () => stack.push(new Map()), // EMPTY_DICT
    133: () => stack.push(last(1)), // TUPLE1
    134: () => stack.push(last(2)), // TUPLE2
    135: () => stack.push(last(3)), // TUPLE3
    116: () => stack.push(marked()), // TUPLE
    145: () => stack.push(marked()), // FROZENSET
    97: () => append(last(1)), // APPEND
    101: () => append(marked()), // APPENDS
    144: () => append(marked()), // ADDITEMS
    115: () => set(last(2)), // SETITEM
    117: () => set(marked()), // SETITEMS
    147: () => stack.push(last(2)), // STACK_GLOBAL
    82: () => describe(last(2)), // REDUCE
    129: () => describe(last(2)), // NEWOBJ
    98: () => Object.assign(stack.at(-2) as PythonObject, { state: stack.pop() }), // BUILD
  };
  const STOP = 0x2e;
  for (let opcode = unsigned(1); opcode !== STOP; opcode = unsigned(1)) {
    if (!(opcode in steps)) throw new RangeError("Unknown opcode");
    steps[opcode as keyof typeof steps]();
  }
  return stack.pop();
}
