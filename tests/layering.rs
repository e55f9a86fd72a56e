//! The folders of `src/` import in one direction, as `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// Folders that a plug-in may not name, since an outside crate could not.
const PRIVATE: [&str; 5] = ["search", "layers", "store", "run", "puzzle"];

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

#[test]
fn each_folder_imports_only_those_below_it() {
    let lines = include_str!("../docs/architecture.md").lines();
    let table_rows = lines.take_while(|line| !line.starts_with("## Where"));
    let order = Vec::from_iter(
        table_rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0)),
    );
    let source_root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = fs::read_dir(&source_root)
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), order.len());

    for (level, &folder) in order.iter().enumerate() {
        let private = if folder == "puzzles" {
            &PRIVATE[..]
        } else {
            &[]
        };
        for path in sources(&source_root.join(folder)) {
            let text = fs::read_to_string(&path).unwrap();
            for line in text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
            {
                for banned in order[..level].iter().chain(private) {
                    assert!(
                        !line.contains(&format!("crate::{banned}::")),
                        "{}: {line}",
                        path.display()
                    );
                }
            }
        }
    }
}
