// Named values in IndexedDB, by account, for what is too much for localStorage.

import { player } from "../player.js";

const STORE = "kept";

// Takes what the database will not, so that this page at least can still use it.
const unsaved = new Map();

export const hasUnsaved = () => unsaved.size > 0;

const opening = new Promise((resolve, reject) => {
  const request = indexedDB.open(`fairhouse:${player.account}`, 1);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  request.onsuccess = () => resolve(request.result);
  request.onerror = reject;
}).catch(() => null);

/** Gives the results of the requests that `use` returns, once they are committed. */
async function transact(mode, use) {
  const transaction = (await opening).transaction(STORE, mode);
  const requests = use(transaction.objectStore(STORE));
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  });
  return requests.map(({ result }) => result);
}

export async function save(name, value) {
  await transact("readwrite", (store) => [store.put(value, name)]).then(
    () => unsaved.delete(name),
    () => unsaved.set(name, value),
  );
}

export async function saved(name) {
  const [value] = await transact("readonly", (store) => [store.get(name)]).catch(() => []);
  return unsaved.get(name) ?? value;
}

/** As [the rest of its name, value], each entry whose name has that start. */
export async function savedUnder(start) {
  const [names, values] = await transact("readonly", (store) => {
    const range = IDBKeyRange.bound(start, `${start}\uffff`);
    return [store.getAllKeys(range), store.getAll(range)];
  }).catch(() => [[], []]);
  const all = new Map([...names.map((name, at) => [name, values[at]]), ...unsaved]);
  const wanted = [...all].filter(([name]) => name.startsWith(start));
  return wanted.map(([name, value]) => [name.slice(start.length), value]);
}
