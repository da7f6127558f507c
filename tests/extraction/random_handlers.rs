//! Writes random handlers in plain JavaScript. They throw only where they say so.
//!
//! `unread` is a package that the extractor cannot see, and that `judges/express.cjs` supplies.

use fastrand::Rng;
use itertools::Itertools;

const VARIABLES: &[&str] = &["a", "b", "c"];
const OBJECTS: &[&str] = &["out", "out", "other", "alias", "out.inner", "state"];
const KEYS: &[&str] = &["x", "y", "z"];
const FIELDS: &[&str] =
    &["body.text", "body.count", "body.flag", "body.kind", "body.box?.size", "req.query.q"];

/// Where a statement stands, and so which jumps it may make.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    loops: usize,
    in_function: bool,
}

pub struct Writer(pub Rng);

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    /// Fills each `$` of one of the forms with what its letter names.
    fn form(&mut self, forms: &[&str], place: Place) -> String {
        let inner = Place { depth: place.depth + 1, ..place };
        let form = self.pick(forms).replace('@', &place.loops.to_string());
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "v" => self.pick(VARIABLES),
                "o" => self.pick(OBJECTS),
                "k" => self.pick(KEYS),
                "f" => self.pick(FIELDS),
                "s" => self.pick(&["400", "401", "404", "409"]),
                "e" => self.value(inner),
                "c" => self.condition(inner),
                "B" => self.block(inner),
                "L" => self.block(Place { loops: place.loops + 1, ..inner }),
                "F" => self.block(Place { loops: 0, in_function: true, ..inner }),
                other => panic!("no such letter: {other}"),
            };
            text += &piece[1..];
        }
        text
    }

    /// Never an object, so that none comes to hold itself.
    fn value(&mut self, place: Place) -> String {
        let plain = [
            "null",
            "undefined",
            "0",
            "7",
            "''",
            "'w'",
            "true",
            "false",
            "$v",
            "$v",
            "$o.$k",
            "$f",
            "visits",
            "last",
        ];
        let made = [
            "($c ? $e : $e)",
            "($e ?? $e)",
            "($e || $e)",
            "($e && $e)",
            "String($e)",
            "Number(body.count ?? 1)",
            "Number(body.count)",
            "(7 / tags.length)",
            "(tags.length ? 7 / tags.length : 0)",
            "Math.round(body.count * 2 + 1)",
            "new Date(req.query.q)",
            "($c)",
            "list.length",
            "list[0]",
            "rows[0]?.$k",
            "rows.find((row) => row.$k)?.$k",
            "depthOf(tags.length, $e)",
            "either($e, $e)",
            "unread.second($e, $e)",
            "typeof $v",
        ];
        let is_plain = place.depth > 3 || self.0.u8(..3) > 0;
        self.form(if is_plain { &plain } else { &made }, place)
    }

    fn condition(&mut self, place: Place) -> String {
        let plain = [
            "$v",
            "!$v",
            "$f",
            "!$f",
            "$o.$k",
            "!$o.$k",
            "$v === null",
            "$v !== undefined",
            "$v == null",
            "$v === 'w'",
            "typeof $v === 'string'",
            "typeof $o.$k !== 'number'",
            "typeof $f === 'string'",
            "list.length > 0",
            "!list.length",
            "rows.length === 0",
            "'$k' in $o",
            "body.kind === 'red'",
            "!['red', 'blue'].includes(body.kind)",
            "list.includes($v)",
            "Object.keys($o).length > 1",
            "isSet($f)",
            "Array.isArray(body.tags)",
            "rows.some((row) => row.$k)",
            "seen.has('w')",
        ];
        let is_plain = place.depth > 3 || self.0.u8(..4) > 0;
        self.form(if is_plain { &plain } else { &["($c && $c)", "($c || $c)", "!($c)"] }, place)
    }

    fn statement(&mut self, place: Place) -> String {
        let plain = [
            "$v = $e",
            "$v = $e",
            "$v ??= $e",
            "[$v, $v] = [$v, $v]",
            "$o.$k = $e",
            "$o.$k = $e",
            "delete $o.$k",
            "alias = $o",
            "list.push($e)",
            "list.pop()",
            "rows.push({ $k: $e })",
            "rows.push({ x: $e, y: $e })",
            "if (rows.length) rows[rows.length - 1].$k = $e",
            "{ const row = rows.find((row) => row.$k); if (row) row.$k = $e }",
            "for (const row of rows) row.$k = $e",
            "Object.assign($o, { $k: $e })",
            "other = { ...$o, $k: $e }",
            "other = { $k: $e, ...JSON.parse('{\"x\": [], \"y\": 1}') }",
            "Reflect.set($o, '$k', $e)",
            "set($o, '$k', $e)",
            "collect(rows, tags.length, $e)",
            "list = list.filter((it) => it)",
            "list = tags.map((tag) => ($c ? tag : $e))",
            "({ $k: $v = $e } = $o)",
            "seen.add($e)",
            "$o[$c ? 'x' : 'y'] = $e",
            "unread.scramble($o)",
            "unread.fill(body)",
            "visits += 1",
            "last = $e",
            "$v = await new Promise((done) => done($e))",
        ];
        let nested = [
            "if ($c) $B",
            "if ($c) $B else $B",
            "if ($c) $B else $B",
            "loop@: for (const tag of tags) $L",
            "loop@: for (let i = 0; i < tags.length; i++) $L",
            "{ let n = 0; loop@: do $L while (n++ < 2 && $c) }",
            "try $B catch (error) $B",
            "try $B finally $B",
            "try { unread.risky($c); $B } catch (error) $B",
            "await unread.each(tags, async (tag) => $F)",
            "try { risky($c); $B } catch (error) $B finally $B",
            "switch (body.kind) { case 'red': $B case 'blue': $B break; default: $B }",
            "for (const tag of tags) await (async () => $F)()",
            "{ const run = async () => $F; await run(); if ($c) await run() }",
            "{ const walk = async (n) => { $F if (n) await walk(n - 1) }; await walk(tags.length) }",
        ];
        let mut jumps = vec!["if ($c) throw new Error('no')"];
        jumps.extend(match place.in_function {
            true => ["if ($c) return", "if ($c) return"],
            false => [
                "if ($c) return res.status($s).json({ why: $e })",
                "if ($c) return res.status(201).json({ early: $v, list })",
            ],
        });
        jumps.extend((!place.in_function).then_some("if (unread.refuses($c, res)) return"));
        if place.loops > 0 {
            jumps.extend(["if ($c) break loop0", "if ($c) continue loop0", "if ($c) continue"]);
        }
        let forms = match self.0.u8(..10) {
            0..3 if place.depth < 3 => &nested[..],
            3 => &jumps,
            _ => &plain,
        };
        self.form(forms, place)
    }

    fn block(&mut self, place: Place) -> String {
        let count = self.0.usize(1..4);
        format!("{{\n{};\n}}", (0..count).map(|_| self.statement(place)).join(";\n"))
    }

    /// A file that defines `POST`.
    pub fn file(&mut self) -> String {
        let start = "const body = req.body, tags = body.tags ?? [], rows = [], seen = new Set();
            let a = null, b = null, c = null, list = [], other = { $k: 1 };
            const out = { $k: null, inner: { $k: 'w' } };
            let alias = other;
            $B $B";
        let body = self.form(&[start], Place::default());
        let wrapper = self.pick(&["", "", "", "unread.wrap"]);
        format!(
            "const unread = require('not-read')
let visits = 0, last = null
const state = {{ x: null }}
const isSet = (value) => value !== undefined && value !== null
const either = (first, second) => {{ if (first) return first; return second }}
const depthOf = (n, last) => (n ? depthOf(n - 1, n) : last)
function set(object, key, value) {{ object[key] = value }}
function risky(fails) {{ if (fails) throw new Error('risky') }}
function collect(into, n, parent) {{ into.push({{ x: parent }}); if (n) collect(into, n - 1, 'level') }}
export const POST = {wrapper}(async (req, res) => {{
{body}
res.json({{ a, b, c, out, other, list, rows }})
}})
"
        )
    }
}
