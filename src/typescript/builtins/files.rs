//! File paths, and the folders that start-up code lists.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use itertools::Itertools;
use oxc_resolver::PathUtil;

use crate::typescript::eval::{Call, Evaluator};
use crate::typescript::files::Loc;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// A file's URL is taken for its path.
    pub(super) fn import_meta(&self, at: Loc<'a>) -> Value<'a> {
        let members = [("url", "__filename"), ("filename", "__filename"), ("dirname", "__dirname")];
        self.object(&members.map(|(name, global)| Prop::new(name, self.global(global, at))))
    }

    pub(super) fn path_function(&self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let parts: Vec<_> = call.args.iter().map(|it| self.text(*it)).collect::<Option<_>>()?;
        let text = |path: &Path| Some(Value::Str(self.alloc_str(path.to_str()?)));
        let first = Path::new(*parts.first()?);
        match name {
            "dirname" => text(first.parent()?),
            "basename" => {
                let own = first.file_name()?.to_str()?;
                Some(Value::Str(parts.get(1).and_then(|it| own.strip_suffix(it)).unwrap_or(own)))
            }
            "extname" => {
                Some(Value::Str(&first.file_name()?.to_str()?[first.file_stem()?.len()..]))
            }
            "parse" => {
                let name = Value::Str(first.file_stem()?.to_str()?);
                Some(self.object(&[
                    Prop::new("name", name),
                    Prop::new("ext", self.path_function("extname", call)?),
                ]))
            }
            "resolve" => text(
                &parts.iter().fold(PathBuf::from(self.working_folder), |path, it| path.join(it)),
            ),
            "join" => text(
                &parts[1..]
                    .iter()
                    .fold(first.to_owned(), |path, it| path.join(it.trim_start_matches('/'))),
            ),
            _ => None,
        }
    }

    /// The source files and folders in a folder of the project. Only a start asks, to load them.
    fn sources_in(&self, folder: Value<'a>) -> Option<Vec<PathBuf>> {
        let folder = Path::new(self.working_folder).join(self.text(folder)?).normalize();
        (self.is_starting() && folder.starts_with(self.working_folder)).then_some(())?;
        let files = self.listing(self.alloc_str(folder.to_str()?), "");
        Some(
            files
                .iter()
                .filter_map(|it| Some(Path::new(it).strip_prefix(&folder).ok()?.to_owned()))
                .collect(),
        )
    }

    /// The source files that fit a pattern of `glob` and its like.
    fn globbed(&self, call: &Call<'a>) -> Option<Value<'a>> {
        let pattern = self.text(call.arg(0)).filter(|it| !it.ends_with('/'))?;
        let from = self.field(call.arg(1), "cwd").map_or(Some(""), |it| self.text(it))?;
        let from = Path::new(self.working_folder).join(from).normalize();
        let whole = from.join(pattern).normalize();
        let glob = GlobBuilder::new(whole.to_str()?)
            .literal_separator(true)
            .build()
            .ok()?
            .compile_matcher();
        let is_absolute = Path::new(pattern).is_absolute() || self.is_set(call.arg(1), "absolute");
        let files = self
            .sources_in(Value::Str(self.working_folder))
            .filter(|_| self.field(call.arg(1), "ignore").is_none())?;
        let files = files
            .iter()
            .map(|it| Path::new(self.working_folder).join(it))
            .filter(|it| glob.is_match(it));
        let name =
            |it: PathBuf| {
                Some(Value::Str(self.alloc_str(
                    if is_absolute { &it } else { it.strip_prefix(&from).ok()? }.to_str()?,
                )))
            };
        let names = files.map(name).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        Some(self.cell(self.list_of(names)))
    }

    pub(super) fn fs_function(&self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let is_on = |option| self.field(call.arg(1), option).is_some();
        let kind = |is_folder: bool, name: Value<'a>| {
            let answer = |is_so| self.function(move |_, _| Value::Bool(is_so));
            let members = [
                ("name", name),
                ("isDirectory", answer(is_folder)),
                ("isFile", answer(!is_folder)),
            ];
            self.object(&members.map(|(name, it)| Prop::new(name, it)))
        };
        match name.rsplit('.').next()? {
            "readdirSync" | "readdir" if !matches!(call.args.last(), Some(Value::Function(_))) => {
                let files = self.sources_in(call.arg(0)).filter(|it| !it.is_empty())?;
                let entry = |it: &PathBuf| match is_on("recursive") {
                    true => Some((self.alloc_str(it.to_str()?), false)),
                    false => {
                        Some((self.alloc_str(it.iter().next()?.to_str()?), it.iter().count() > 1))
                    }
                };
                let entries = files.iter().filter_map(entry).unique().map(|(name, is_folder)| {
                    match is_on("withFileTypes") {
                        true => kind(is_folder, Value::Str(name)),
                        false => Value::Str(name),
                    }
                });
                self.note_listed_folder();
                Some(self.cell(self.list_of(entries.collect_vec())))
            }
            "glob" | "globSync" | "sync" => self.globbed(call),
            "statSync" | "lstatSync" | "stat" if self.is_starting() => {
                let is_folder = !self.sources_in(call.arg(0))?.is_empty();
                let is_source =
                    self.text(call.arg(0))?.ends_with("s") && self.exists(self.text(call.arg(0))?);
                (is_folder || is_source).then(|| kind(is_folder, Value::UNKNOWN))
            }
            _ => None,
        }
    }
}
