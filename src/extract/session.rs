//! One evaluator with its libraries and its backend, in an arena that ends with it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use super::Options;
use crate::api::{Fragment, Scheme};
use crate::backends::express::Express;
use crate::backends::fastify::Fastify;
use crate::backends::hono::Hono;
use crate::backends::medusa::{self, Installed, Layout, Medusa};
use crate::backends::nest::Nest;
use crate::backends::next::{self, Inner, Next};
use crate::diagnostic::Code;
use crate::http::web::Web;
use crate::http::{Backend, Findings, Listing, Reader, Report, Route};
use crate::libraries::drizzle::Drizzle;
use crate::libraries::form_parsers::FormParsers;
use crate::libraries::harmless::Harmless;
use crate::libraries::knex::Knex;
use crate::libraries::kysely::Kysely;
use crate::libraries::mongoose::Mongoose;
use crate::libraries::multer::Multer;
use crate::libraries::observers::Observers;
use crate::libraries::prisma::Prisma;
use crate::libraries::rxjs::Rxjs;
use crate::libraries::sequelize::Sequelize;
use crate::libraries::sql::{Database, NoTables, Sql, Sqlite};
use crate::libraries::status_codes::StatusCodes;
use crate::libraries::supabase::Supabase;
use crate::libraries::typeorm::TypeOrm;
use crate::libraries::zod::Zod;
use crate::project::{Framework, Project};
use crate::stand_ins::StandIns;
use crate::typescript::{Evaluator, Files, Library, Probe};

pub const MEGABYTES_PER_SESSION: usize = 56;

/// What the sessions of a run share.
pub struct Shared<'s, 'p> {
    pub project: &'p Project,
    pub options: &'p Options,
    pub installed: &'s Installed<'p>,
    pub files: &'s Files<'s>,
    layout: OnceLock<Layout>,
    next_files: Vec<next::File>,
    /// Some session has begun to list the routes, so the files that this needs are parsed.
    has_listed: AtomicBool,
}

pub struct Session<'r, 'a> {
    ev: &'r Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    findings: &'r Findings,
    prisma: &'r Prisma<'a>,
    pub listing: &'r dyn Listing<'a>,
}

/// What some routes have given.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub fragment: Fragment,
    pub report: Report,
    /// What it rests on.
    pub probes: Vec<Probe>,
    /// How many its schemas had as they were described.
    pub nodes: usize,
}

impl<'s, 'p> Shared<'s, 'p> {
    pub fn new(
        project: &'p Project,
        options: &'p Options,
        installed: &'s Installed<'p>,
        files: &'s Files<'s>,
    ) -> Result<Self> {
        let is_next = project.framework == Framework::Next;
        Ok(Shared {
            project,
            options,
            installed,
            files,
            layout: OnceLock::new(),
            has_listed: AtomicBool::new(false),
            next_files: if is_next { next::find_files(&project.root)? } else { Vec::new() },
        })
    }

    pub fn in_session<T>(
        &self,
        arena: &Bump,
        work: impl FnOnce(&Session) -> Result<T>,
    ) -> Result<T> {
        let Shared { project, options, installed, files, ref layout, .. } = *self;

        let zod = Zod::new(installed);
        let medusa = Medusa::new(project, installed, layout, options.core, options.default_fields);
        let (express, hono) = (Express::new(project), Hono::new(project));
        let fastify = Fastify::new(project);
        let (inner, inner_library): (_, Option<&dyn Library>) = match () {
            _ if project.depends_on("hono") => (Inner::Hono(&hono), Some(&hono)),
            _ if project.depends_on("express") => (Inner::Express(&express), Some(&express)),
            _ => (Inner::None, None),
        };
        let nest = Nest::new(&express);
        let next = Next::new(project, &self.next_files, inner);
        let (backend, own): (&dyn Backend, Vec<&dyn Library>) = match project.framework {
            Framework::Medusa => (&medusa, vec![&medusa]),
            Framework::Express => (&express, vec![&express]),
            Framework::Fastify => (&fastify, vec![&fastify]),
            Framework::Nest => (&nest, vec![&nest, &express, &fastify]),
            Framework::Hono => (&hono, vec![&hono, &Web]),
            Framework::Next => (
                &next,
                [&next as &dyn Library]
                    .into_iter()
                    .chain(inner_library)
                    .chain([&Web as _])
                    .collect(),
            ),
        };
        let is_medusa = project.framework.is_medusa();
        let sql = Sql(if is_medusa { medusa.tables() } else { &NoTables });
        let (prisma, stand_ins) = (Prisma::default(), StandIns(project));
        let uses = |package: &str| project.depends_on(package);
        let database = Database::by_drivers(&uses);
        let version_of = |package: &str| project.version_of(package);
        let drizzle = Drizzle(&version_of);
        let (mongoose, sequelize) =
            (Mongoose::new(uses("mongoose")), Sequelize::new(uses("sequelize"), database));
        let (typeorm, kysely) = (TypeOrm::new(database), Kysely(database));
        let (knex, sqlite) =
            (Knex::new(uses("objection"), database), Sqlite::new(uses("wrangler")));
        let root = project.root.to_string_lossy();
        let mut libraries: Vec<&dyn Library> = vec![
            &stand_ins,
            &Harmless,
            &Observers,
            &zod,
            &sql,
            &prisma,
            &drizzle,
            &mongoose,
            &sequelize,
            &typeorm,
            &kysely,
            &knex,
            &sqlite,
            &Supabase,
            &Multer,
            &Rxjs,
            &FormParsers,
            &StatusCodes,
        ];
        libraries.extend(own);
        let ev = Evaluator::new(arena, files, libraries, &root)
            .with_framework_types(is_medusa.then(|| medusa.types()));
        let findings = Findings::new(medusa::is_medusas);
        stand_ins.check(&ev)?;
        let has_start = !matches!(project.framework, Framework::Medusa | Framework::Next);
        if !has_start {
            ev.run_all_definitions();
        }
        let list = || backend.list(&ev, &findings);
        let is_first = has_start && !self.has_listed.swap(true, Ordering::Relaxed);
        let listing = match is_first.then(|| project.entries().into_iter().next()).flatten() {
            Some(entry) => files.while_starting(&entry.to_string_lossy(), list),
            None => list(),
        }?;
        work(&Session {
            ev: &ev,
            backend,
            findings: &findings,
            prisma: &prisma,
            listing: &*listing,
        })
    }
}

impl<'a> Session<'_, 'a> {
    /// Takes groups until their values fill much memory, which only a new session frees.
    pub fn read(&self, groups: &mut &[usize]) -> Result<Outcome> {
        // A large start leaves room too, or it would be repeated for every route.
        let limit = MEGABYTES_PER_SESSION.max(self.ev.megabytes() + MEGABYTES_PER_SESSION * 7 / 8);
        let next = || (self.ev.megabytes() < limit).then(|| groups.split_off_first())?;
        self.describe(std::iter::from_fn(next).flat_map(|group| self.listing.routes(*group)))
    }

    pub fn describe(&self, routes: impl Iterator<Item = Route<'a>>) -> Result<Outcome> {
        let mut reader = Reader::new(self.ev, self.backend, self.findings);
        routes.for_each(|route| reader.read(&route));
        self.ev.check()?;
        let (fragment, nodes) = reader.finish();
        Ok(Outcome { fragment, nodes, report: self.take_report(), probes: self.ev.probes() })
    }

    pub fn take_report(&self) -> Report {
        for (at, message) in self.prisma.faults() {
            self.findings.warn(Code::Unresolved, at, message.into(), "Run `prisma validate`.");
        }
        self.findings.take()
    }

    pub fn schemes(&self) -> Vec<Scheme> {
        self.backend.schemes()
    }
}

impl Outcome {
    pub fn join(all: Vec<Outcome>) -> Outcome {
        let (mut whole, mut fragments) = (Outcome::default(), Vec::new());
        for Outcome { fragment, report, probes, nodes } in all {
            fragments.push(fragment);
            whole.report.extend(report);
            whole.probes.extend(probes);
            whole.nodes += nodes;
        }
        Outcome { fragment: Fragment::join(fragments), ..whole }
    }
}
