//! The columns of a statement, from its tables, joins and subqueries.

use sqlparser::ast::{
    Expr, FromTable, GroupByExpr, Ident, JoinOperator, ObjectName, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, Statement, TableAlias, TableFactor, TableObject,
    TableWithJoins,
};

use super::expressions::{Column, name_of};

/// Stands for a name that a binding gives.
pub const BOUND_NAME: &str = "?";
/// PostgreSQL cuts a longer name.
const MAX_NAME_BYTES: usize = 63;

pub type Lookup<'t> = &'t dyn Fn(&str) -> Option<Vec<(String, Column)>>;

#[derive(Clone, Default)]
pub struct Relation {
    /// Of two with one name, the driver keeps the later.
    pub columns: Vec<(String, Column)>,
    /// It has no other columns.
    pub is_complete: bool,
}

impl Relation {
    fn extend(&mut self, other: &Relation) {
        // A column whose name is not known may replace any before it.
        if other.columns.is_empty() && !other.is_complete {
            self.columns.iter_mut().for_each(|(_, column)| *column = Column::OPEN);
        }
        self.columns.extend(other.columns.iter().cloned());
        self.is_complete &= other.is_complete;
    }
}

/// An entry of `FROM`, and the name that it goes by.
pub type Source = (Option<String>, Relation);

/// The relations that a query can name.
#[derive(Clone)]
pub struct Schema<'t> {
    tables: Lookup<'t>,
    /// Those of `WITH`, which hide tables.
    common: Vec<Source>,
    /// SQLite names an expression by its text, where PostgreSQL names it by its function.
    pub is_sqlite: bool,
}

/// `None` where a binding gives it.
pub fn folded(name: &Ident) -> Option<String> {
    let text = match name.quote_style {
        Some(_) => name.value.clone(),
        None => name.value.to_ascii_lowercase(),
    };
    (text != BOUND_NAME).then(|| text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned())
}

pub fn last_name(name: &ObjectName) -> Option<String> {
    folded(name.0.last()?.as_ident()?)
}

fn make_nullable(sources: &mut [Source]) {
    let columns = sources.iter_mut().flat_map(|(_, relation)| &mut relation.columns);
    columns.for_each(|(_, column)| column.is_nullable = true);
}

fn aliased(alias: &TableAlias, relation: Option<Relation>) -> Source {
    (folded(&alias.name), relation.filter(|_| alias.columns.is_empty()).unwrap_or_default())
}

impl<'t> Schema<'t> {
    pub fn new(tables: Lookup<'t>) -> Self {
        Schema { tables, common: Vec::new(), is_sqlite: false }
    }

    pub fn of_sqlite(tables: Lookup<'t>) -> Self {
        Schema { is_sqlite: true, ..Schema::new(tables) }
    }

    pub fn statement(&self, statement: &Statement) -> Option<Relation> {
        let (mut sources, has_others, returning) = match statement {
            Statement::Query(query) => return self.query(query),
            Statement::Insert(insert) if let TableObject::TableName(name) = &insert.table => {
                (vec![self.table(name)], false, &insert.returning)
            }
            Statement::Update(update) => {
                (self.joined(&update.table), update.from.is_some(), &update.returning)
            }
            Statement::Delete(delete) if let FromTable::WithFromKeyword(from) = &delete.from => {
                (self.joined(from.first()?), delete.using.is_some(), &delete.returning)
            }
            _ => return None,
        };
        sources.extend(has_others.then(Source::default));
        Some(self.projection(returning.as_ref()?, &sources))
    }

    pub fn query(&self, query: &Query) -> Option<Relation> {
        let mut schema = self.clone();
        if let Some(with) = &query.with {
            let recursive = with.cte_tables.iter().filter(|_| with.recursive);
            schema.common.extend(recursive.map(|it| aliased(&it.alias, None)));
            for table in &with.cte_tables {
                schema.common.push(aliased(&table.alias, schema.query(&table.query)));
            }
        }
        schema.set(&query.body)
    }

    fn set(&self, set: &SetExpr) -> Option<Relation> {
        match set {
            SetExpr::Select(select) => select.into.is_none().then(|| self.select(select)),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Insert(it) | SetExpr::Update(it) | SetExpr::Delete(it) => self.statement(it),
            SetExpr::SetOperation { left, right, .. } => {
                let mut left = self.set(left)?;
                let right = self.set(right).filter(|it| it.is_complete && left.is_complete);
                for (position, (_, column)) in left.columns.iter_mut().enumerate() {
                    let other = right.as_ref().and_then(|it| it.columns.get(position));
                    *column = column.or(other.map_or(Column::OPEN, |(_, it)| *it));
                }
                Some(left)
            }
            _ => None,
        }
    }

    fn select(&self, select: &Select) -> Relation {
        let sources: Vec<_> = select.from.iter().flat_map(|it| self.joined(it)).collect();
        let is_plain =
            |it: &Expr| !matches!(it, Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_));
        let has_subtotals = !matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.iter().all(is_plain));
        let mut relation = self.projection(&select.projection, &sources);
        // A key may be any expression, and is null in the row of a subtotal.
        relation.columns.iter_mut().for_each(|(_, column)| column.is_nullable |= has_subtotals);
        relation
    }

    fn projection(&self, items: &[SelectItem], sources: &[Source]) -> Relation {
        let mut all = Relation { columns: Vec::new(), is_complete: true };
        let one = |name: Option<String>, expr| {
            let columns = vec![(name?, self.column(expr, sources))];
            Some(Relation { columns, is_complete: true })
        };
        for item in items {
            let part = match item {
                SelectItem::UnnamedExpr(expr)
                    if self.is_sqlite
                        && !matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_)) =>
                {
                    all.is_complete = false;
                    continue;
                }
                SelectItem::UnnamedExpr(expr) => one(name_of(expr), expr),
                SelectItem::ExprWithAlias { expr, alias } => one(folded(alias), expr),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    _,
                ) => {
                    let name = last_name(name);
                    sources.iter().find(|it| name.is_some() && it.0 == name).map(|it| it.1.clone())
                }
                SelectItem::Wildcard(_) if !sources.is_empty() => {
                    sources.iter().for_each(|(_, relation)| all.extend(relation));
                    continue;
                }
                _ => None,
            };
            all.extend(&part.unwrap_or_default());
        }
        all
    }

    fn joined(&self, from: &TableWithJoins) -> Vec<Source> {
        let mut sources = vec![self.source(&from.relation)];
        for join in &from.joins {
            let left = sources.len();
            sources.push(self.source(&join.relation));
            make_nullable(match join.join_operator {
                JoinOperator::Join(_) | JoinOperator::Inner(_) | JoinOperator::CrossJoin(_) => {
                    &mut []
                }
                JoinOperator::Left(_) | JoinOperator::LeftOuter(_) => &mut sources[left..],
                JoinOperator::Right(_) | JoinOperator::RightOuter(_) => &mut sources[..left],
                _ => &mut sources,
            });
        }
        sources
    }

    fn source(&self, factor: &TableFactor) -> Source {
        match factor {
            TableFactor::Table { name, args: None, alias: None, .. } => self.table(name),
            TableFactor::Table { name, args: None, alias: Some(alias), .. } => {
                aliased(alias, Some(self.table(name).1))
            }
            TableFactor::Derived { subquery, alias: Some(alias), .. } => {
                aliased(alias, self.query(subquery))
            }
            _ => Source::default(),
        }
    }

    fn table(&self, path: &ObjectName) -> Source {
        let name = last_name(path);
        let common = || Some(self.common.iter().rfind(|it| it.0 == name)?.1.clone());
        // A migration may have added columns that the model lacks.
        let stored =
            || Some(Relation { columns: (self.tables)(name.as_ref()?)?, is_complete: false });
        let relation = match &path.0[..] {
            [_] => common().or_else(stored),
            [schema, _] if schema.as_ident().and_then(folded).as_deref() == Some("public") => {
                stored()
            }
            _ => None,
        };
        (name, relation.unwrap_or_default())
    }
}
