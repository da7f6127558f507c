//! Which Prisma schema is read, and what happens where it cannot be.

use std::os::unix::fs::symlink;

use crate::fixtures::{DOCUMENT, express};
use crate::support::Scratch;

const SERVER: &str = "import express from 'express'
import { PrismaClient } from '@prisma/client'
express().get('/pots', async (req, res) => res.json(await new PrismaClient().pot.findMany())).listen(3000)";
const SOURCE: &str = "datasource db {\n provider = \"sqlite\"\n}\n";

fn model(field: &str) -> String {
    format!("model Pot {{\n id Int @id\n {field} String\n}}\n")
}

fn app() -> Scratch {
    express(&[("src/server.ts", SERVER), ("prisma/schema.prisma", &(model("usual") + SOURCE))])
}

#[track_caller]
fn has_field(app: &Scratch, field: &str) {
    app.run(["--strict"]).exits(0);
    assert!(app.json(DOCUMENT)["components"]["schemas"]["Pot"]["properties"][field].is_object());
}

#[test]
fn a_schema_that_cannot_be_read_ends_the_run() {
    let app = app();
    has_field(&app, "usual");
    let whole = app.read(DOCUMENT);
    let latin = [b"// caf\xe9\n", SOURCE.as_bytes()].concat();
    for (content, cause) in [(latin, "not valid UTF-8"), (vec![b'\n'; 17 << 20], "16 MB")] {
        app.write("prisma/schema.prisma", content);
        app.run(["--offline"]).exits(2).says("prisma/schema.prisma:1").says(cause);
        assert_eq!(app.read(DOCUMENT), whole);
    }
}

#[test]
fn a_schema_is_found_behind_a_link() {
    let (app, other) = (express(&[("src/server.ts", SERVER)]), app());
    symlink(other.path("prisma"), app.path("src/db")).unwrap();
    has_field(&app, "usual");
}

#[test]
fn the_configuration_names_a_file_or_a_folder() {
    let app = app();
    app.write("db/live.prisma", model("live") + SOURCE);
    app.write(".db/main/source.prisma", SOURCE);
    app.write(".db/pots.prisma", model("split"));
    let configure = |schema: &str| {
        let imports = "import path from 'node:path'\nimport { defineConfig } from 'prisma/config'";
        app.write(
            "prisma.config.ts",
            format!("{imports}\nexport default defineConfig({{ schema: {schema} }})"),
        );
    };
    configure("path.join('db', 'live.prisma')");
    has_field(&app, "live");
    configure("'.db'");
    has_field(&app, "split");
    configure("'gone.prisma'");
    app.run(["--force"]).exits(0).says("the Prisma schema that this file names is not there");
    assert!(!app.read(DOCUMENT).contains("usual"));
}
