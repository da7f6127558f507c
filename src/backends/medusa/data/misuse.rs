//! Recognises the calls of a module's service that always throw.

use itertools::Itertools;

use super::Entities;
use super::models::Model;
use super::plural::{is_plural_of, plural};
use crate::backends::medusa::release::Release;
use crate::http::{Exchange, Fault};
use crate::typescript::{Call, Evaluator, Presence, Usage, Value};

/// The model's part of a generated method's name. Only `retrieve` takes the singular.
fn noun_of(verb: &str, key: &str) -> String {
    let mut letters = key.chars();
    let key: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    match verb == "retrieve" || key == "Info" {
        true => key,
        // Medusa's library keeps the case of all but the ending.
        false => {
            let changed = pluralizer::pluralize(&key.to_lowercase(), 2, false);
            let same =
                key.chars().zip(changed.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
            let stem: String = same.map(|(letter, _)| letter).collect();
            [&stem, &changed[stem.len()..]].concat()
        }
    }
}

/// Whether the call has failed, as `MedusaService` generates no such method for these models.
pub fn lacks_method<'a>(
    ev: &Evaluator<'a>,
    entities: &Entities<'a>,
    models: Value<'a>,
    (verb, noun): (&str, &str),
    call: &Call<'a>,
) -> Option<bool> {
    let Value::Object(models) = ev.force(models) else { return None };
    let keys = || models.props.iter().map(|it| it.name);
    let is_usual = |key: &str| match verb {
        "retrieve" => key.get(1..) == noun.get(1..),
        _ => plural(key).get(1..) == noun.get(1..) || (noun != key && is_plural_of(noun, key)),
    };
    if keys().any(is_usual) {
        return None;
    }
    let exchange = Exchange::open_to_fault(ev, call.at)?;
    let nouns = keys().map(|key| noun_of(verb, key)).collect_vec();
    // An entry that is no model may name its own plural.
    let are_known = models.exact
        && models.rest.is_none()
        && models.props.iter().all(|it| Model::of(ev, it.value).is_some());
    // A key in capitals has its ending in capitals too.
    let may_exist = |(key, it): (&str, &String)| {
        it == noun || (!key.contains(char::is_lowercase) && it.eq_ignore_ascii_case(noun))
    };
    if !are_known || keys().zip(&nouns).any(may_exist) || entities.modules.additions(ev)?.has_mixins
    {
        return None;
    }
    let is_near = |it: &&String| {
        let [it, noun] = [it, noun].map(str::to_lowercase);
        it.ends_with(&noun) || strsim::levenshtein(&it, &noun) <= 3
    };
    let remedy = match nouns.iter().filter(is_near).min_by_key(|it| strsim::levenshtein(it, noun)) {
        Some(near) => format!("Call `{verb}{near}`, which `MedusaService` generates."),
        None => "Write the method, or give its model to `MedusaService`.".into(),
    };
    let cause = format!("the service has no method `{verb}{noun}`");
    Some(exchange.fail(ev, Fault::new(ev, &cause, &remedy, call.at)))
}

/// A service loads only the relations within its module.
pub fn check_relations<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
    call: &Call<'a>,
) -> Option<()> {
    let Value::Object(config) = ev.force(call.arg(1)) else { return None };
    let relations = ev.prop(config, "relations").filter(|it| !it.optional)?.value;
    let Value::List(relations) = ev.force(relations) else { return None };
    let exchange = Exchange::open_to_fault(ev, call.at)?;
    let Value::Object(columns) = ev.force(model.schema) else { return None };
    let sure = ev.items(relations).iter().filter(|it| it.presence == Presence::One);
    let mut names = sure.filter_map(|it| ev.text(it.value)?.split('.').next());
    let link = names.find(|name| {
        columns.rest.is_none()
            && ev.prop(columns, name).is_none()
            && Release::new(entities.installed).refuses_unknown_relations()
            && entities.relation(ev, model, name).is_some_and(|it| it.is_link)
    })?;
    let cause = format!("`{link}` is a link, which the service of `{}` cannot load", model.key);
    let remedy = format!("Load it with `query.graph`, and `{link}.*` among the `fields`.");
    exchange.fail(ev, Fault::new(ev, &cause, &remedy, call.at));
    Some(())
}

/// The result of `method` is surely one record, so it cannot be taken apart as a list.
pub fn note_single<'a>(ev: &Evaluator<'a>, record: Value<'a>, method: &str, call: &Call<'a>) {
    if let Some(exchange) = Exchange::open_to_fault(ev, call.at) {
        let cause = format!("`{method}` gives one record here, which is destructured as a list");
        let fault =
            Fault::new(ev, &cause, "Take the result as it is, without the brackets.", call.at);
        exchange.trap(ev, record, Usage::List, fault);
    }
}
