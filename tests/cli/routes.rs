//! Listing the routes of large and damaged projects.

use crate::support::Scratch;

#[test]
fn a_login_before_each_of_many_routers_runs_once_for_a_route() {
    let project = Scratch::new();
    project.write(
        "package.json",
        r#"{ "main": "server.js", "dependencies": { "express": "5.3.0" } }"#,
    );
    project.write(
        "server.js",
        "const express = require('express'), app = express()
        const auth = (req, res, next) => req.headers.authorization ? next() : res.sendStatus(401)
        for (let i = 0; i < 3000; i++) {
          app.use('/api', auth, express.Router().get(`/r${i}`, (req, res) => res.json({})))
        }
        app.listen(3000)",
    );
    project.run(["--offline"]).exits(0).says("3000 operations");
    let last = &project.json("openapi/openapi.json")["paths"]["/api/r2999"]["get"];
    assert_eq!(last["security"].as_array().map(Vec::len), Some(1));
}

#[cfg(unix)]
#[test]
fn a_route_folder_that_cannot_be_read_ends_the_run() {
    let project = Scratch::new();
    project.write("package.json", r#"{ "dependencies": { "next": "16.5.3" } }"#);
    project.write("app/api/pots/route.ts", "export const GET = () => Response.json({})");
    std::os::unix::fs::symlink("kilns", project.path("app/api/kilns")).unwrap();
    project.run(["--offline"]).exits(2).says("cannot list the routes in").says("kilns");
    assert!(!project.path("openapi").exists());
}
