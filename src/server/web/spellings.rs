//! The short names that a request in JSON may use for an enum's values.
//!
//! The manual and our files write `cage` where the contract has `RULE_KIND_CAGE`. Such names are
//! added to a copy of the contract as aliases, so the parser reads them like any other.

use std::collections::BTreeSet;

use prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FileDescriptorProto,
};

/// Gives each of a file's enums its short names.
pub(super) fn add_short_names(file: &mut FileDescriptorProto) {
    let package = file.package().to_owned();
    for mut kind in std::mem::take(&mut file.enum_type) {
        // Enums of one scope may not share a name, such as `diagonal`, so each moves to its own.
        let scope = format!("{}Scope", kind.name());
        let old_name = format!(".{package}.{}", kind.name());
        let new_name = format!(".{package}.{scope}.{}", kind.name());
        retarget(&mut file.message_type, &old_name, &new_name);
        add_aliases(&mut kind);
        let scope =
            DescriptorProto { name: Some(scope), enum_type: vec![kind], ..Default::default() };
        file.message_type.push(scope);
    }
}

fn retarget(messages: &mut [DescriptorProto], old_name: &str, new_name: &str) {
    for message in messages {
        for field in message.field.iter_mut().filter(|field| field.type_name() == old_name) {
            field.type_name = Some(new_name.to_owned());
        }
        retarget(&mut message.nested_type, old_name, new_name);
    }
}

fn add_aliases(kind: &mut EnumDescriptorProto) {
    // The first value of each enum is its prefix and this word.
    let prefix = kind.value.first().and_then(|value| value.name().strip_suffix("UNSPECIFIED"));
    let mut aliases = Vec::new();
    for value in &kind.value {
        let Some(short) = prefix.and_then(|prefix| value.name().strip_prefix(prefix)) else {
            continue;
        };
        let alias = |name| EnumValueDescriptorProto { name: Some(name), ..value.clone() };
        aliases.extend(spellings(short).into_iter().map(alias));
    }
    kind.options.get_or_insert_default().allow_alias = Some(true);
    kind.value.extend(aliases);
}

/// `ROTATE_180` is also `rotate_180`, and `rotate180` as on the command line.
fn spellings(short: &str) -> BTreeSet<String> {
    let lower = short.to_ascii_lowercase();
    let joined = match lower.rsplit_once('_') {
        Some((word, number)) if number.parse::<u32>().is_ok() => format!("{word}{number}"),
        _ => lower.clone(),
    };
    BTreeSet::from([short.to_owned(), lower, joined])
}
