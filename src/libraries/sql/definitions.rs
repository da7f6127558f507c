//! The tables that a project's `CREATE TABLE` and `ALTER TABLE` statements make in SQLite.
//!
//! The order in which they run is not known, so a column counts only where all orders agree on it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use sqlparser::ast::{
    AlterTableOperation, ColumnDef, ColumnOption, RenameTableNameKind, Statement,
};
use sqlparser::dialect::SQLiteDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::parse::{tokens, with_stack};
use super::relations::last_name;
use super::{Column, SqlType};

type Columns = Vec<(String, Column)>;

#[derive(Default)]
struct Table {
    creations: Vec<Columns>,
    added: Columns,
    /// In lower case.
    removed: FxHashSet<String>,
    /// The tables that are renamed to it, as when it is rebuilt.
    successors: Vec<String>,
    columns: OnceLock<Columns>,
}

#[derive(Default)]
pub struct Definitions(FxHashMap<String, Table>);

/// By SQLite's rules of affinity. A date or a boolean is whatever was stored in it.
fn column(definition: &ColumnDef) -> (String, Column) {
    let declared = definition.data_type.to_string().to_ascii_uppercase();
    let has = |words: &[&str]| words.iter().any(|it| declared.contains(it));
    let ty = match () {
        _ if has(&["INT", "REAL", "FLOA", "DOUB", "BOOL", "DECIMAL"]) => Some(SqlType::Float),
        _ if has(&["CHAR", "CLOB", "TEXT"]) => Some(SqlType::Text),
        _ if has(&["DATE", "TIME"]) => Some(SqlType::Timestamp),
        _ => None,
    };
    let is_required = definition
        .options
        .iter()
        .any(|it| matches!(it.option, ColumnOption::NotNull | ColumnOption::PrimaryKey(_)));
    (definition.name.value.clone(), Column { ty, is_nullable: !is_required })
}

impl Definitions {
    /// What the text of such a statement holds, also where a source file spells it with escapes.
    pub const START: &str = r"(?:create|alter)(?:\s|\\[nrt\r\n])*(?:table|/\*|--)";

    /// The sessions of a run all have the same texts, which are parsed once.
    pub fn shared(texts: Arc<[String]>) -> Arc<Self> {
        type Parsed = (Arc<[String]>, Arc<Definitions>);
        static LATEST: Mutex<Option<Parsed>> = Mutex::new(None);
        let mut latest = LATEST.lock();
        latest.take_if(|(known, _)| *known != texts);
        latest.get_or_insert_with(|| (texts.clone(), Arc::new(Self::of(&texts)))).1.clone()
    }

    fn of(texts: &[String]) -> Self {
        let mut all = Definitions::default();
        for text in texts {
            for statement in
                tokens(&SQLiteDialect {}, text).split(|it| it.token == Token::SemiColon)
            {
                let is = |at: usize, keyword| matches!(statement.get(at).map(|it| &it.token), Some(Token::Word(it)) if it.keyword == keyword);
                if is(1, Keyword::TABLE) && (is(0, Keyword::CREATE) || is(0, Keyword::ALTER)) {
                    let mut parser =
                        Parser::new(&SQLiteDialect {}).with_tokens_with_locations(statement.into());
                    with_stack(statement.len(), || {
                        parser.parse_statement().ok().and_then(|it| all.add(&it))
                    });
                }
            }
        }
        all
    }

    fn add(&mut self, statement: &Statement) -> Option<()> {
        let key = |name| Some(last_name(name)?.to_ascii_lowercase());
        let (name, operations) = match statement {
            Statement::CreateTable(it) => {
                self.0
                    .entry(key(&it.name)?)
                    .or_default()
                    .creations
                    .push(it.columns.iter().map(column).collect());
                return Some(());
            }
            Statement::AlterTable(it) => (key(&it.name)?, &it.operations),
            _ => return None,
        };
        for operation in operations {
            let table = self.0.entry(name.clone()).or_default();
            match operation {
                AlterTableOperation::AddColumn { column_def, .. } => {
                    table.added.push(column(column_def))
                }
                AlterTableOperation::DropColumn { column_names, .. } => table
                    .removed
                    .extend(column_names.iter().map(|it| it.value.to_ascii_lowercase())),
                AlterTableOperation::RenameColumn { old_column_name, .. } => {
                    _ = table.removed.insert(old_column_name.value.to_ascii_lowercase())
                }
                AlterTableOperation::RenameTable {
                    table_name: RenameTableNameKind::To(new) | RenameTableNameKind::As(new),
                } => self.0.entry(key(new)?).or_default().successors.push(name.clone()),
                _ => {}
            }
        }
        Some(())
    }

    /// With their names as they are written.
    pub fn columns(&self, name: &str) -> Option<Columns> {
        let table = self.0.get(&name.to_ascii_lowercase())?;
        Some(table.columns.get_or_init(|| self.merged(table)).clone())
    }

    fn merged(&self, table: &Table) -> Columns {
        let successors = table.successors.iter().filter_map(|it| self.0.get(it));
        let creations: Vec<_> =
            [table].into_iter().chain(successors).flat_map(|it| &it.creations).collect();
        let mut merged = Columns::new();
        for (name, column) in creations.iter().copied().flatten().chain(&table.added) {
            let has = |columns: &Columns| columns.iter().any(|it| it.0 == *name);
            let is_kept = has(&table.added) || creations.iter().all(|it| has(it));
            match merged.iter_mut().find(|it| it.0 == *name) {
                Some((_, known)) => *known = known.or(*column),
                None if is_kept && !table.removed.contains(&name.to_ascii_lowercase()) => {
                    merged.push((name.clone(), *column))
                }
                None => {}
            }
        }
        merged
    }
}
