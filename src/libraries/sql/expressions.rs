//! The name and the type that PostgreSQL gives an expression.

use sqlparser::ast::{
    DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Value,
};

use super::relations::{Schema, Source, folded, last_name};

/// Types as far as a driver tells them apart. Of two kinds of number, the later wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SqlType {
    Text,
    Boolean,
    Timestamp,
    Integer,
    /// `bigint` and `numeric`, which may not fit a JavaScript number.
    Decimal,
    Float,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub ty: Option<SqlType>,
    pub is_nullable: bool,
}

impl Column {
    pub const OPEN: Column = Column { ty: None, is_nullable: true };

    fn of(ty: SqlType) -> Column {
        Column { ty: Some(ty), is_nullable: false }
    }

    /// The column that holds the values of both.
    pub fn or(self, other: Column) -> Column {
        let common = self.ty.zip(other.ty).filter(|(a, b)| a == b || *a.min(b) >= SqlType::Integer);
        let is_nullable = self.is_nullable || other.is_nullable;
        Column { ty: common.map(|(a, b)| a.max(b)), is_nullable }
    }
}

/// `None` where the name is made up, as `?column?` is, or is not worked out.
pub fn name_of(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => folded(name),
        Expr::CompoundIdentifier(path) => folded(path.last()?),
        Expr::Function(function) => last_name(&function.name),
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => name_of(inner),
        Expr::Exists { negated: false, .. } => Some("exists".into()),
        _ => None,
    }
}

impl Schema<'_> {
    pub fn column(&self, expr: &Expr, sources: &[Source]) -> Column {
        let find = |table: Option<String>, name| {
            let name = folded(name)?;
            let meant = sources.iter().filter(|(it, _)| table.is_none() || *it == table);
            let named = meant.flat_map(|(_, it)| &it.columns).filter(|(it, _)| *it == name);
            named.map(|(_, column)| *column).reduce(Column::or)
        };
        let known = match expr {
            Expr::Identifier(name) => find(None, name),
            Expr::CompoundIdentifier(path) if let [table, name] = &path[..] => {
                folded(table).and_then(|table| find(Some(table), name))
            }
            Expr::Nested(inner) => Some(self.column(inner, sources)),
            Expr::Cast { expr: inner, data_type, .. } => {
                Some(Column { ty: named_type(data_type), ..self.column(inner, sources) })
            }
            Expr::Value(constant) => constant_type(&constant.value).map(Column::of),
            Expr::Exists { .. } | Expr::IsNull(_) | Expr::IsNotNull(_) => {
                Some(Column::of(SqlType::Boolean))
            }
            Expr::Subquery(query) => self.query(query).and_then(|relation| {
                Some(Column { is_nullable: true, ..relation.columns.first()?.1 })
            }),
            Expr::Function(function) => self.result(function, sources),
            _ => None,
        };
        known.unwrap_or(Column::OPEN)
    }

    fn result(&self, function: &Function, sources: &[Source]) -> Option<Column> {
        let FunctionArguments::List(list) = &function.args else { return None };
        let mut args = list.args.iter().map(|arg| match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.column(expr, sources),
            _ => Column::OPEN,
        });
        let ty = match last_name(&function.name).filter(|_| function.name.0.len() == 1)?.as_str() {
            "count" | "row_number" | "rank" => return Some(Column::of(SqlType::Decimal)),
            "coalesce" => {
                let first_set = |a: Column, b: Column| Column {
                    is_nullable: a.is_nullable && b.is_nullable,
                    ..a.or(b)
                };
                return args.reduce(first_set);
            }
            // SQLite adds up whatever it is given.
            "sum" | "avg" | "total" | "round" | "length" if self.is_sqlite => Some(SqlType::Float),
            "min" | "max" => args.next()?.ty,
            "sum" | "avg" => args.next()?.ty.map(|ty| ty.max(SqlType::Decimal)),
            _ => None,
        };
        // An aggregate of no rows is null.
        Some(Column { ty, is_nullable: true })
    }
}

fn constant_type(constant: &Value) -> Option<SqlType> {
    match constant {
        Value::Number(digits, _) if digits.parse::<i32>().is_ok() => Some(SqlType::Integer),
        Value::Number(..) => Some(SqlType::Decimal),
        Value::SingleQuotedString(_) => Some(SqlType::Text),
        Value::Boolean(_) => Some(SqlType::Boolean),
        _ => None,
    }
}

fn named_type(ty: &DataType) -> Option<SqlType> {
    use DataType::*;
    Some(match ty {
        Text | Varchar(_) | CharacterVarying(_) | Char(_) | Character(_) | Uuid => SqlType::Text,
        Int(_) | Integer(_) | SmallInt(_) | Int2(_) | Int4(_) => SqlType::Integer,
        BigInt(_) | Int8(_) | Numeric(_) | Decimal(_) => SqlType::Decimal,
        Real | Float(_) | Float4 | Float8 | DoublePrecision => SqlType::Float,
        Bool | Boolean => SqlType::Boolean,
        Date | Timestamp(..) => SqlType::Timestamp,
        _ => return None,
    })
}
