//! A run whose imports no longer resolve does not replace a fuller document.

use crate::support::Scratch;

const FILES: [(&str, &str); 7] = [
    ("package.json", r#"{ "main": "app.ts", "dependencies": { "express": "5", "shapes": "1" } }"#),
    ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "~/*": ["./*"] } } }"#),
    (
        "node_modules/shapes/package.json",
        r#"{ "name": "shapes", "main": "index.js", "dependencies": { "zod": "4" } }"#,
    ),
    (
        "node_modules/shapes/index.js",
        "const { z } = require('zod')\nexports.Pot = z.object({ glaze: z.string() })",
    ),
    (
        "auth.ts",
        "export const auth = (req, res, next) => req.headers.authorization ? next() : res.sendStatus(401)",
    ),
    ("count.ts", "export const count = () => ({ pots: 3 })"),
    (
        "kilns.ts",
        "import { Router } from 'express'\nexport default Router().get('/', (req, res) => res.json([1]))",
    ),
];
const APP: &str = "import express from 'express'
import { Pot } from 'shapes'
import { auth } from './auth'
import { count } from '~/count'
import kilns from './kilns'
const app = express().use('/kilns', kilns)
app.post('/pots', auth, (req, res) => { Pot.parse(req.body); res.json({ stock: count() }) })
app.listen(1)";

#[test]
fn a_lost_router_login_helper_or_package_stops_the_run() {
    let losses = [
        ("kilns.ts", "`./kilns`"),
        ("auth.ts", "`./auth`"),
        ("count.ts", "`~/count`"),
        ("node_modules/shapes", "`shapes`"),
    ];
    for (lost, named) in losses {
        let app = Scratch::new();
        FILES.iter().for_each(|(name, text)| app.write(name, text));
        app.write("app.ts", APP);
        app.run(["--offline"]).exits(0).says("0 warnings");
        let document = app.read("openapi/openapi.json");
        std::fs::rename(app.path(lost), app.path("moved")).unwrap();
        app.run(["--offline"]).exits(2).says(named);
        assert_eq!(app.read("openapi/openapi.json"), document);
        app.run(["--offline", "--force"]).exits(0);
        // The poorer document knows what it lacks.
        app.run(["--offline"]).exits(0);
    }
}
