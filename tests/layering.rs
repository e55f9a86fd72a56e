//! The folders of `src/` import in one direction, as `docs/architecture.md` says, and no files
//! import each other in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

/// Folders that a plug-in may not name, since an outside crate could not.
const PRIVATE: [&str; 5] = ["search", "layers", "store", "run", "puzzle"];

#[test]
fn each_folder_imports_only_those_below_it() {
    let lines = include_str!("../docs/architecture.md").lines();
    let table_rows = lines.take_while(|line| !line.starts_with("## Where"));
    let order = Vec::from_iter(
        table_rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0)),
    );
    let entries = fs::read_dir(source_root()).unwrap().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.path().is_dir()) {
        let name = folder.file_name().into_string().unwrap();
        assert!(order.contains(&&*name), "the table lacks {name}");
    }
    let library = Crate::read();
    for folder in &order {
        assert!(
            library.0.contains_key(&vec![folder.to_string()]),
            "there is no {folder}"
        );
    }
    let faults = library.forbidden_imports(&order);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::read().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_forbidden_import_is_found_however_it_is_written() {
    let is_forbidden = |file, source| {
        let files = [
            ("lib.rs", "pub use search::Search; pub use run::Run;"),
            ("puzzles/mod.rs", ""),
            ("search/mod.rs", "pub struct Search;"),
            ("run/mod.rs", "pub struct Run;"),
            (file, source),
        ];
        !Crate::of(files)
            .forbidden_imports(&["puzzles", "search", "run"])
            .is_empty()
    };
    for source in [
        "use crate::search::Search;",
        "use crate::search;",
        "use crate::{search::Search};",
        "use crate::{\n    run::{self, Run},\n    search::{Search as Other},\n};",
        "use {std::fmt, crate::search::*};",
        "pub use crate::search::Search;",
        "use super::super::search::Search;",
        "use crate::Search;",
        "use crate::*;",
        "use crate as root; struct A(root::search::Search);",
        "fn f() { g::<crate::search::Search>() }",
        "fn f() { g(\"https://\", $crate::search::Search) }",
        "mod tests {\n    use super::super::super::search::Search;\n}",
        "mod tests {\n}\nuse crate::Search;",
        "mod inner {\n    use crate::Search;\n}",
    ] {
        assert!(is_forbidden("run/a.rs", source), "{source}");
    }
    for source in [
        "use crate::{Run, run::Run as Other}; // crate::search::Search",
        "use super::search::Local; use other::search::Search;",
        "mod tests {\n    use super::super::search::Local;\n    use crate::Search;\n}",
    ] {
        assert!(!is_forbidden("run/a.rs", source), "{source}");
    }
    assert!(is_forbidden("puzzles/a.rs", "use crate::{run::Run};"));
    assert!(!is_forbidden("puzzles/a.rs", "use crate::{Run, Search};"));
}

#[test]
fn a_circle_is_found_through_a_re_export_but_a_re_export_alone_is_none() {
    let circles = |b: &str| {
        let files = [
            ("lib.rs", "mod f;"),
            (
                "f/mod.rs",
                "mod a; mod b; pub use a::A; pub use b::B; fn own() -> B {}",
            ),
            ("f/a.rs", "use super::{B as Other}; pub struct A(Other);"),
            ("f/b.rs", b),
        ];
        Vec::from_iter(Crate::of(files).circles())
    };
    assert_eq!(circles("pub struct B; // super::A"), [""; 0]);
    assert_eq!(circles("pub struct B(crate::f::A);"), ["f/a -> f/b -> f/a"]);
    assert_eq!(
        circles("use crate::{f::{b::{}}, f::A};"),
        ["f/a -> f/b -> f/a"]
    );
    assert_eq!(circles("use super::own;"), ["f -> f/b -> f"]);
}

fn source_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// The modules of `src/`, by their paths from the crate's root.
struct Crate(BTreeMap<Vec<String>, Module>);

impl Crate {
    fn read() -> Self {
        let read = |path: PathBuf| {
            let name = path.strip_prefix(source_root()).unwrap().to_str().unwrap();
            (name.to_owned(), fs::read_to_string(&path).unwrap())
        };
        let files = Vec::from_iter(sources(&source_root()).into_iter().map(read));
        Self::of(files.iter().map(|(name, source)| (&**name, &**source)))
    }

    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut modules = Self(BTreeMap::new());
        for (file, source) in files {
            let steps = file.trim_end_matches(".rs").split(['/', '\\']);
            let name = steps.filter(|step| !["mod", "lib"].contains(step));
            let name = Vec::from_iter(name.map(str::to_owned));
            modules.add(name.clone(), &name.join("/"), source);
        }
        modules
    }

    /// Adds a module and those written inside it, which end where rustfmt puts their brace.
    fn add(&mut self, name: Vec<String>, file: &str, source: &str) {
        let mut code = String::new();
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            let words = Vec::from_iter(
                line.split_whitespace()
                    .take_while(|word| !word.starts_with("//")),
            );
            if let [.., "mod", inner, "{"] = words[..] {
                let end = line[..line.len() - line.trim_start().len()].to_owned() + "}";
                let body = Vec::from_iter(lines.by_ref().take_while(|&line| line != end));
                self.add(
                    [&name[..], &[inner.to_owned()]].concat(),
                    file,
                    &body.join("\n"),
                );
            } else {
                code += &(words.join(" ") + " ");
            }
        }
        self.0.insert(name, Module::of(file, &code));
    }

    /// The module that defines what `path` means in `module`, through any re-exports.
    fn home(&self, module: &[String], path: &[String]) -> Vec<String> {
        let Some((step, rest)) = path.split_first() else {
            return module.to_vec();
        };
        let child = [module, std::slice::from_ref(step)].concat();
        let is_it = |(name, full): &&(String, Vec<String>)| name == step && full[0] != *step;
        match (step.as_str(), self.0[module].imports.iter().find(is_it)) {
            ("crate", _) => self.home(&[], rest),
            ("super", _) => self.home(&module[..module.len() - 1], rest),
            ("self", _) => self.home(module, rest),
            _ if self.0.contains_key(&child) => self.home(&child, rest),
            (_, Some((_, full))) => match self.home(module, &[full, rest].concat()) {
                // It comes from another crate.
                home if home == module => Vec::new(),
                home => home,
            },
            (_, None) => module.to_vec(),
        }
    }

    /// Each path that leads to a folder above its own in `order`, or that a plug-in could not write.
    fn forbidden_imports(&self, order: &[&str]) -> BTreeSet<String> {
        let level = |path: &[String]| {
            order
                .iter()
                .position(|&folder| path.first().is_some_and(|first| first == folder))
        };
        let mut faults = BTreeSet::new();
        for (name, module) in &self.0 {
            let Some(own_level) = level(name) else {
                continue;
            };
            let is_above = |path: &[String]| level(path).is_some_and(|level| level < own_level);
            let imported = module.imports.iter().map(|(_, path)| path);
            for path in module.paths.iter().chain(imported) {
                let spelt = from_the_root(name, path);
                let folder = spelt.first().map_or("", String::as_str);
                let is_private = name[0] == "puzzles" && PRIVATE.contains(&folder);
                // A unit test may use the whole public API. A glob would hide what is used.
                let leads_above =
                    !is_test(name) && (folder == "*" || is_above(&self.home(name, path)));
                if is_above(&spelt) || is_private || leads_above {
                    faults.insert(format!("{}: {}", module.file, path.join("::")));
                }
            }
        }
        faults
    }

    /// The files that import each other in a circle, one circle a line.
    fn circles(&self) -> BTreeSet<String> {
        let mut imports = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (name, module) in &self.0 {
            let homes = module.paths.iter().map(|path| self.home(name, path));
            let files = homes.map(|home| &*self.0[&home].file);
            let others =
                files.filter(|&file| !is_test(name) && !file.is_empty() && file != module.file);
            imports.entry(&module.file).or_default().extend(others);
        }
        let circle_from = |first| {
            let mut routes = VecDeque::from([vec![first]]);
            let mut seen = BTreeSet::new();
            while let Some(route) = routes.pop_front() {
                for &next in &imports[route[route.len() - 1]] {
                    if next == first {
                        return Some(format!("{} -> {first}", route.join(" -> ")));
                    }
                    // Each circle is found from the first of its files.
                    if next > first && seen.insert(next) {
                        routes.push_back([&route[..], &[next]].concat());
                    }
                }
            }
            None
        };
        imports.keys().copied().filter_map(circle_from).collect()
    }
}

fn is_test(module: &[String]) -> bool {
    module.iter().any(|step| step == "tests")
}

/// `path` as it is spelt from the crate's root, without following any re-export.
fn from_the_root(module: &[String], path: &[String]) -> Vec<String> {
    match path.first().map(String::as_str) {
        Some("crate") => path[1..].to_vec(),
        Some("super") => from_the_root(&module[..module.len() - 1], &path[1..]),
        Some("self") => from_the_root(module, &path[1..]),
        _ => [module, path].concat(),
    }
}

#[derive(Default)]
struct Module {
    file: String,
    /// Each `use`, with the name that it brings in.
    imports: Vec<(String, Vec<String>)>,
    /// The paths that the code depends on.
    paths: Vec<Vec<String>>,
}

impl Module {
    fn of(file: &str, code: &str) -> Self {
        let mut spaced = code.replace("::", " → ");
        for mark in "!\"#$&'()*+,-./:;<=>?[]{|}".chars() {
            spaced = spaced.replace(mark, &format!(" {mark} "));
        }
        let tokens = Vec::from_iter(spaced.split_whitespace());
        let mut module = Self {
            file: file.to_owned(),
            ..Self::default()
        };
        let mut rest = &tokens[..];
        let mut is_public = false;
        while let [first, after @ ..] = rest {
            let mut found = Vec::new();
            if *first == "use" {
                rest = read_paths(after, Vec::new(), &mut found);
                module.imports.extend(found.clone());
                // A name that is only passed on is no dependence.
                found.retain(|(name, _)| {
                    !is_public || tokens.iter().filter(|token| *token == name).count() > 1
                });
            } else if *first == "pub" && after.first() == Some(&"(") {
                rest = after.splitn(2, |token| *token == ")").last().unwrap();
            } else if after.first() == Some(&"→") {
                rest = read_paths(rest, Vec::new(), &mut found);
            } else {
                rest = after;
            }
            is_public = *first == "pub";
            module.paths.extend(found.into_iter().map(|(_, path)| path));
        }
        module
    }
}

/// Reads `a::b::{c, d as e}` as its paths, each after its name, and returns what follows.
fn read_paths<'a>(
    tokens: &'a [&'a str],
    mut path: Vec<String>,
    found: &mut Vec<(String, Vec<String>)>,
) -> &'a [&'a str] {
    let (name, rest) = match tokens {
        ["{", ..] => {
            let mut rest = &tokens[1..];
            loop {
                rest = match rest {
                    [] => return rest,
                    ["}", after @ ..] => return after,
                    [",", after @ ..] => after,
                    _ => read_paths(rest, path.clone(), found),
                };
            }
        }
        [step, "→", rest @ ..] => {
            path.push(step.to_string());
            return read_paths(rest, path, found);
        }
        [last, "as", name, rest @ ..] | [last @ name, rest @ ..] => {
            path.extend((*last != "self").then(|| last.to_string()));
            (Some(name).filter(|name| **name != "self"), rest)
        }
        [] => return tokens,
    };
    let name = name.map_or_else(
        || path.last().cloned().unwrap_or_default(),
        |it| it.to_string(),
    );
    found.push((name, path));
    rest
}
