//! Holds the source to the map in `docs/architecture.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// A folder may import only from those before it, and not from the crates that are listed with it.
const FOLDERS: [(&str, &[&str]); 10] = [
    ("board", &["tokio", "prost", "tonic"]),
    ("solver", &["tokio", "prost", "tonic"]),
    ("puzzle", &["tokio", "prost", "tonic"]),
    ("files", &["tokio", "prost", "tonic"]),
    ("metrics", &["prost", "tonic"]),
    ("pool", &["prost", "tonic"]),
    ("wire", &["tokio"]),
    ("server", &[]),
    ("client", &[]),
    ("cli", &[]),
];

/// The same for the folders of `server/`.
const SERVER_FOLDERS: [&str; 5] = ["transport", "policy", "stream", "operations", "web"];

type ModulePath = Vec<String>;

/// The text of each file of `src/`, by its module's path, without tests and comments.
fn sources() -> BTreeMap<ModulePath, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut sources) = (vec![root.clone()], BTreeMap::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let module = module_of(path.strip_prefix(&root).unwrap().with_extension(""));
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "rs")
                && !module.contains(&"tests".into())
            {
                let text = fs::read_to_string(path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
                let code = code.filter(|line| !line.trim_start().starts_with("//"));
                sources.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    assert!(sources.len() > 100);
    sources
}

fn module_of(path: PathBuf) -> ModulePath {
    let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod" && name != "lib").collect()
}

/// Every path in some code, with the braces of a `use` multiplied out.
fn paths(code: &str) -> Vec<ModulePath> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![ModulePath::new()]);
    let (mut path, mut rest) = (ModulePath::new(), code);
    while let Some(next) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(next.len_utf8()));
        rest = after;
        if length > 0 {
            if path.is_empty() {
                path.clone_from(prefixes.last().unwrap());
            }
            path.push(word.to_owned());
            match rest.strip_prefix("::") {
                Some(after) => rest = after,
                None => paths.push(std::mem::take(&mut path)),
            }
        } else if next == '{' && !path.is_empty() {
            prefixes.push(std::mem::take(&mut path));
        } else if next == '}' && prefixes.len() > 1 {
            prefixes.pop();
        } else {
            path.clear();
        }
    }
    paths.retain(|path| path.len() > 1);
    paths
}

/// A path that starts with `crate`, `super` or `self`, from the root.
fn absolute(module: &[String], path: &[String]) -> Option<ModulePath> {
    let ups = path.iter().take_while(|name| *name == "super").count();
    let path = match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "self" => [module, &path[1..]].concat(),
        "super" => [&module[..module.len().checked_sub(ups)?], &path[ups..]].concat(),
        _ => return None,
    };
    let is_contract = path.first()? == "proto";
    Some(if is_contract { vec!["wire".into()] } else { path })
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let place = |name: &str| FOLDERS.iter().position(|(folder, _)| *folder == name);
    let in_server = |path: &[String]| match path {
        [server, folder, ..] if server == "server" => {
            SERVER_FOLDERS.iter().position(|it| it == folder)
        }
        _ => None,
    };
    let mut faults = Vec::new();
    for (module, code) in
        sources().into_iter().filter(|(module, _)| module.first().is_some_and(|it| it != "main"))
    {
        let own = place(&module[0]).expect("every folder is on the map");
        for path in paths(&code) {
            let is_allowed = match absolute(&module, &path) {
                Some(target) => {
                    let rooms = in_server(&module).zip(in_server(&target));
                    place(&target[0]) <= Some(own) && rooms.is_none_or(|(own, other)| other <= own)
                }
                None => !FOLDERS[own].1.iter().any(|name| path[0].starts_with(name)),
            };
            if !is_allowed {
                faults.push(format!("{} uses {}", module.join("/"), path.join("::")));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn no_two_files_import_each_other() {
    let sources = sources();
    // The file that a path leads to, through any `mod.rs` that only passes the name on.
    let file_of = |mut path: ModulePath| loop {
        let depth = (0..=path.len()).rfind(|&depth| sources.contains_key(&path[..depth]))?;
        let (file, name) = (path[..depth].to_vec(), path.get(depth).cloned());
        let passed_on = paths(&sources[&file]).into_iter().filter(|it| it.last() == name.as_ref());
        let mut passed_on =
            passed_on.map(|it| absolute(&file, &it).unwrap_or([file.clone(), it].concat()));
        match passed_on.find(|it| {
            it.len() > depth + 1 && it.starts_with(&file) && sources.contains_key(&it[..=depth])
        }) {
            Some(further) => path = further,
            None => return Some(file),
        }
    };
    let mut imports = BTreeSet::new();
    for (module, code) in &sources {
        let targets: BTreeSet<_> =
            paths(code).iter().filter_map(|path| absolute(module, path)).collect();
        imports.extend(targets.into_iter().filter_map(file_of).map(|file| (module.clone(), file)));
    }
    assert!(imports.len() > sources.len());
    // A folder's `mod.rs` and the files in it are parts of one module.
    let are_apart = |a: &ModulePath, b: &ModulePath| a < b && !b.starts_with(a);
    let mutual = imports
        .iter()
        .filter(|(a, b)| are_apart(a, b) && imports.contains(&(b.clone(), a.clone())));
    let mutual: Vec<_> =
        mutual.map(|(a, b)| format!("{} and {}", a.join("/"), b.join("/"))).collect();
    // These two define types that refer to each other, so nothing would part them: making a shape
    // can fail with an error that names a shape, and a chain is a deduction made of deductions.
    let recursive =
        ["board/error and board/shape", "puzzle/logic/chains/proof and puzzle/logic/deduction"];
    assert_eq!(mutual, recursive);
}
