import { termsOf, wordsOf } from './terms.ts';

/** Words that tool authors and callers use for one action. */
const actions = `
  create add new make insert open post register generate build
  get read fetch retrieve show view describe display details inspect
  list get show enumerate browse display
  search find query lookup locate list
  update edit modify change patch set alter
  delete remove drop destroy erase purge clear
  run execute exec invoke evaluate trigger
  start launch begin
  stop cancel abort terminate kill
  send post publish
  write save store put upload
  download export
  copy clone duplicate
  move rename
  navigate open visit browse
  check verify validate test`;

/** Short and long names of the things that programmers' tools act on. */
const things = `
  repo repository
  db database
  doc documentation document
  dir directory folder
  config configuration settings
  info information details
  auth authentication login
  env environment
  org organization
  msg message
  app application
  stats statistics metrics
  k8s kubernetes
  js javascript
  issue ticket bug
  email mail
  meeting event appointment
  image picture photo
  web website webpage internet`;

const initials = new Map([
  ['pr', ['pull', 'request']],
  ['mr', ['merge', 'request']],
  ['vm', ['virtual', 'machine']],
]);

const groups = `${actions}${things}`
  .trim()
  .split('\n')
  .map((line) => line.trim().split(' ').flatMap(termsOf));

export function synonymsOf(term: string): string[] {
  return groups.filter((group) => group.includes(term)).flatMap((group) => group.filter((other) => other !== term));
}

/** The terms that an abbreviation such as PR stands for. */
export function spelledOut(term: string): string[] {
  return initials.get(term)?.flatMap(termsOf) ?? [];
}

const actionTerms = new Set(wordsOf(actions).flatMap(termsOf));

export function isAction(term: string): boolean {
  return actionTerms.has(term);
}
