//! Reads the CommonJS that tsc, swc and esbuild emit as the imports and exports it came from.

use super::lower::Lowering;
use super::lower_module::TopLevel;
use super::*;

/// `exports.NAME` is a top-level variable with this before its name.
pub const EXPORT_PREFIX: &str = "exports.";

const INTEROP: &[&str] = &[
    "__importStar",
    "__importDefault",
    "__toESM",
    "_interop_require_default",
    "_interop_require_wildcard",
    "_interopRequireDefault",
    "_interopRequireWildcard",
];
const STAR: &[&str] = &["__exportStar", "_export_star"];
const GETTERS: &[&str] = &["_export", "__export"];
const DECORATE: &[&str] = &["__decorate", "_ts_decorate"];

/// The compiler's own functions, which are understood where they are called.
pub fn is_helper(name: &str) -> bool {
    name.starts_with('_')
        && [INTEROP, STAR, GETTERS, DECORATE, &["__createBinding", "__setModuleDefault"]]
            .iter()
            .any(|names| names.contains(&name))
}

fn callee_name<'a>(call: &Call<'a>) -> Option<&'a str> {
    match call.callee {
        Expr::Name(name, _) | Expr::Member(&Member { key: Expr::Str(name), .. }) => Some(name),
        _ => None,
    }
}

/// What a call of `require` or of a compiler's wrapper stands for.
pub fn without_helper<'a>(call: &Call<'a>) -> Option<Expr<'a>> {
    let (name, first) = (callee_name(call)?, call.args.first()?.value);
    match (call.callee, first, call.args) {
        (Expr::Name("require", _), Expr::Str(specifier), _) => {
            Some(Expr::Module(specifier, call.pos, Loading::Whole))
        }
        (Expr::Name("import", _), Expr::Str(specifier), _) => {
            Some(Expr::Module(specifier, call.pos, Loading::Later))
        }
        _ if !name.starts_with('_') => None,
        (_, Expr::Module(specifier, pos, _), _) if INTEROP.contains(&name) => {
            Some(Expr::Module(specifier, pos, Loading::Namespace))
        }
        _ if INTEROP.contains(&name) => Some(first),
        (_, _, [_, class]) if DECORATE.contains(&name) => Some(class.value),
        _ => None,
    }
}

/// Makes a variable such as `exports.GET` exist, with its export.
pub fn declare_export<'a>(variable: &'a str, top: &mut TopLevel<'a>) {
    let exported = variable.strip_prefix(EXPORT_PREFIX);
    if (exported.is_some() || variable == WHOLE_EXPORT) && !top.bindings.contains_key(variable) {
        top.bindings.insert(variable, Binding::default());
        top.exports.extend(exported.map(|name| (name, Export::Local(variable))));
    }
}

/// Unwraps `const name = exports.name = value`.
pub fn exported_as<'a>(name: &'a str, init: Expr<'a>, top: &mut TopLevel<'a>) -> Expr<'a> {
    match init {
        Expr::Assign(&(Pattern::Name(variable), value))
            if variable.starts_with(EXPORT_PREFIX) || variable == WHOLE_EXPORT =>
        {
            declare_export(variable, top);
            top.bind(variable, Expr::Name(name, 0), None, 0);
            value
        }
        _ => init,
    }
}

impl<'a> Lowering<'a> {
    /// The variable that `exports.key` or `module.exports` stands for.
    pub fn export_variable(&self, object: Expr<'a>, key: Expr<'a>, pos: Pos) -> Option<Expr<'a>> {
        match (object, key) {
            (Expr::Name("module", _), Expr::Str("exports")) => Some(Expr::Name(WHOLE_EXPORT, pos)),
            (Expr::Name("exports" | WHOLE_EXPORT, _), Expr::Str(name)) => {
                Some(Expr::Name(self.name(&[EXPORT_PREFIX, name].concat()), pos))
            }
            _ => None,
        }
    }

    /// Takes a top-level expression that only exports something. False for any other.
    pub fn commonjs_export(
        &self,
        expr: Expr<'a>,
        doc: Option<&'a str>,
        pos: Pos,
        top: &mut TopLevel<'a>,
    ) -> bool {
        match expr {
            Expr::Assign(&(Pattern::Name(variable), value))
                if variable.starts_with(EXPORT_PREFIX) || variable == WHOLE_EXPORT =>
            {
                match value {
                    _ if assigns_undefined(value) => {}
                    Expr::Assign(&(Pattern::Name(other), _))
                        if self.commonjs_export(value, doc, pos, top) =>
                    {
                        declare_export(variable, top);
                        top.bind(variable, Expr::Name(other, pos), doc, pos);
                    }
                    Expr::Assign(_) => return false,
                    Expr::Call(call) if callee_name(call) == Some("__toCommonJS") => {}
                    _ => {
                        declare_export(variable, top);
                        top.bind(variable, self.without_secret(variable, value), doc, pos);
                    }
                }
                true
            }
            Expr::Call(call) => self.exporting_call(call, top),
            // Minifiers join statements with commas.
            Expr::Sequence(all) => {
                all.iter().filter(|it| !self.commonjs_export(**it, None, pos, top)).count() == 0
            }
            _ => false,
        }
    }

    fn exporting_call(&self, call: &Call<'a>, top: &mut TopLevel<'a>) -> bool {
        let Some(callee) = callee_name(call) else { return false };
        let args: Vec<Expr> = call.args.iter().map(|arg| arg.value).collect();
        let mut define = |name: &'a str, value: Expr<'a>| {
            let variable = self.name(&[EXPORT_PREFIX, name].concat());
            declare_export(variable, top);
            top.bind(variable, value, None, call.pos);
        };
        match args[..] {
            [Expr::Name("exports", _), Expr::Str(name), Expr::Object(descriptor)]
                if callee == "defineProperty" =>
            {
                let gives =
                    |entry: &&Entry| matches!(entry, Entry::Value(Expr::Str("get" | "value"), _));
                descriptor.iter().filter(gives).for_each(|entry| define(name, yielded(entry)));
            }
            [Expr::Name(..), Expr::Object(getters)] if GETTERS.contains(&callee) => {
                for entry in getters {
                    if let Entry::Value(Expr::Str(name), _) | Entry::Getter(Expr::Str(name), _) =
                        entry
                    {
                        define(name, yielded(entry));
                    }
                }
            }
            [Expr::Name("exports" | WHOLE_EXPORT, _), Expr::Object(entries)]
                if callee == "assign" =>
            {
                for entry in entries {
                    if let &Entry::Value(Expr::Str(name), value) = entry {
                        define(name, value);
                    }
                }
            }
            [Expr::Module(specifier, ..), ..] if STAR.contains(&callee) => {
                top.stars.push(specifier)
            }
            _ => return DECORATE.contains(&callee),
        }
        true
    }
}

/// `exports.a = exports.b = void 0` only announces names.
fn assigns_undefined(mut value: Expr) -> bool {
    while let Expr::Assign((_, next)) = value {
        value = *next;
    }
    matches!(value, Expr::Undefined)
}

/// What a getter returns, or a descriptor's `value`.
fn yielded<'a>(entry: &Entry<'a>) -> Expr<'a> {
    match *entry {
        Entry::Value(_, Expr::Function([getter])) | Entry::Getter(_, [getter]) => {
            match getter.body.map(|body| body.statements) {
                Some([Stmt::Return(value)]) => **value,
                _ => Expr::Opaque,
            }
        }
        Entry::Value(_, value) => value,
        _ => Expr::Opaque,
    }
}
