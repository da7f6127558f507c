//! The modules that the root of an app reaches.

use std::cell::{Cell, OnceCell};

use itertools::Itertools;

use crate::typescript::{Evaluator, Item, Loc, Log, Presence, Value};

pub struct Module<'a> {
    pub class: Value<'a>,
    /// The object of a dynamic module, or else the class.
    definition: Value<'a>,
    /// Each with whether it is imported under every condition.
    pub imports: Log<'a, (&'a Module<'a>, bool)>,
    pub providers: &'a [Provider<'a>],
    pub controllers: &'a [Item<'a>],
    pub exports: &'a [Item<'a>],
    pub is_global: bool,
    /// No condition decides whether the app has it.
    pub is_sure: Cell<bool>,
}

pub struct Provider<'a> {
    pub token: Value<'a>,
    /// The name under which its class registers itself, or else its token where that is a text.
    pub name: Option<&'a str>,
    /// A class, or an object such as `{ provide, useClass }`.
    pub definition: Value<'a>,
    pub is_sure: bool,
    pub instance: OnceCell<Value<'a>>,
}

pub struct Modules<'a> {
    /// In the order in which NestJS meets them, the root first.
    pub all: Log<'a, &'a Module<'a>>,
    /// What is imported and cannot be read, each with the module that imports it.
    pub unread: Log<'a, (Value<'a>, Loc<'a>)>,
}

/// What `forwardRef(() => A)` refers to. Any other value stays.
pub fn referred<'a>(ev: &Evaluator<'a>, value: Value<'a>, at: Loc<'a>) -> Value<'a> {
    ev.field(value, "forwardRef").map_or(value, |it| ev.apply(it, &[], at))
}

/// The items of a list, with an item of its own for each choice that a condition has.
pub fn choices<'a>(ev: &Evaluator<'a>, list: Value<'a>, at: Loc<'a>) -> Vec<Item<'a>> {
    let each = |item: &Item<'a>| {
        let cases = ev.cases(ev.awaited(referred(ev, item.value, at)));
        let presence = if cases.len() == 1 { item.presence } else { Presence::Optional };
        let present = cases.into_iter().filter(|it| ev.truth(*it) != Some(false));
        present.map(move |value| Item { value: ev.resolve(value), presence })
    };
    let items = if list.is_nullish() { &[] } else { ev.iterate(list) };
    items.iter().flat_map(each).collect()
}

impl<'a> Modules<'a> {
    pub fn of(ev: &Evaluator<'a>, roots: &[Value<'a>], at: Loc<'a>) -> Self {
        let modules = Modules { all: Log::new(ev), unread: Log::new(ev) };
        roots.iter().filter_map(|it| modules.visit(ev, *it, at)).for_each(Module::make_sure);
        modules
    }

    fn visit(
        &self,
        ev: &Evaluator<'a>,
        definition: Value<'a>,
        from: Loc<'a>,
    ) -> Option<&'a Module<'a>> {
        if let Some(known) = self.all.iter().find(|it| it.definition.is(definition)) {
            return Some(known);
        }
        let class = ev.force(ev.field(definition, "module").unwrap_or(definition));
        let Some(&at) = ev.declarations(class).first() else {
            self.unread.push((class, from));
            return None;
        };
        let listed = |key| {
            let lists = [ev.metadata(key, class, None), ev.field(definition, key)];
            lists.into_iter().flatten().flat_map(|it| choices(ev, it, at)).collect_vec()
        };
        let provider = |Item { value, presence }| {
            let token = ev.field(value, "provide").unwrap_or(value);
            let alias = ev.metadata("~alias", ev.field(value, "useClass").unwrap_or(value), None);
            let (name, is_sure) = (ev.text(alias.unwrap_or(token)), presence == Presence::One);
            Provider { token, name, definition: value, is_sure, instance: OnceCell::new() }
        };
        let module = ev.alloc(Module {
            class,
            definition,
            imports: Log::new(ev),
            providers: ev.alloc_each(listed("providers").into_iter().map(provider)),
            controllers: ev.alloc_slice(&listed("controllers")),
            exports: ev.alloc_slice(&listed("exports")),
            is_global: ev.metadata("__module:global__", class, None).is_some()
                || ev.is_set(definition, "global"),
            is_sure: Cell::new(false),
        });
        self.all.push(module);
        // A provider that is not known at all may be a global guard.
        let unknown = module
            .providers
            .iter()
            .map(|it| ev.force(it.definition))
            .filter(|it| it.is_open() && it.gap().is_none_or(|it| it.import().is_none()));
        self.unread.extend(unknown.map(|it| (it, at)));
        for Item { value, presence } in listed("imports") {
            let inner = ev.deeper(|| self.visit(ev, value, at)).flatten();
            module.imports.extend(inner.map(|it| (it, presence == Presence::One)));
        }
        Some(module)
    }
}

impl<'a> Module<'a> {
    fn make_sure(&'a self) {
        let mut open = vec![self];
        while let Some(module) = open.pop() {
            if !module.is_sure.replace(true) {
                open.extend(module.imports.iter().filter(|it| it.1).map(|it| it.0));
            }
        }
    }
}
