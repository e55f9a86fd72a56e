//! The formats in which Sokoban levels are shared: XSB, SOK and SLC.

use puzzle_search::config::{InputError, Legend};
use puzzle_search::plugin;
use puzzle_search::puzzles::sokoban::SokobanConfig;

const XSB: Legend<char> = Legend::new("XSB", |cell| match cell {
    '-' | '_' => Some(' '),
    _ => "#@+$*. ".contains(cell).then_some(cell),
});

/// Each level as its title, a colon, and its rows with `/` between them.
fn levels(file: &str) -> Result<Vec<String>, InputError> {
    let instances = plugin::load::<SokobanConfig>(file.as_bytes())?.into_iter();
    let described = instances.map(|level| {
        let cells = level.config.board.characters("board", &XSB)?;
        let rows = cells
            .as_slice()
            .chunks(cells.width())
            .map(String::from_iter);
        let rows = Vec::from_iter(rows.map(|row| row.trim_end().to_owned()));
        Ok(format!(
            "{}:{}",
            level.title.unwrap_or_default(),
            rows.join("/")
        ))
    });
    described.collect()
}

const LEVEL: &str = "######\n#@$ .#\n######\n";
const ROWS: &str = "######/#@$ .#/######";

#[test]
fn a_level_reads_alike_in_every_spelling() {
    for file in [
        "6#\n#pb-.#\n6#",
        "6#|#@$_.#|6#",
        "6#|#@$ .#|\n2(3#)|",
        "2(2(#)#)|#pb-.#|1#5# ; on one line",
        "######\n\n#@$ .#\n\n######\n",
        "    ######\n    #@$ .#\n    ######",
        "{\"######\", \"#@$ .#\", \"######\"}",
        "\n<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><!DOCTYPE SokobanLevels><SokobanLevels><Level><L>6#</L><L>#@&#36; .#</L><L><![CDATA[######]]></L></Level></SokobanLevels>",
    ] {
        assert_eq!(levels(file), Ok(vec![format!(":{ROWS}")]), "{file}");
    }
    assert_eq!(levels("5#|#PbB#|5#").unwrap(), [":#####/#+$*#/#####"]);
}

#[test]
fn an_empty_row_is_part_of_a_level_unless_it_rules_off_another() {
    assert_eq!(
        levels(&format!("# #\n-\n{LEVEL}")).unwrap(),
        [format!(":# #//{ROWS}")]
    );
    assert_eq!(levels(&format!("{LEVEL}------\n{LEVEL}")).unwrap().len(), 2);
    assert_eq!(levels("6#|#pb-.#|6#\n6#|#pb-.#|6#").unwrap().len(), 2);
}

#[test]
fn each_level_has_its_own_title_whatever_notes_surround_it() {
    for file in [
        format!("::::::\n:: Wall: # #\n\nCollection: Set\n\none\n\n{LEVEL}\nAuthor: me@example.org\n\nSolution (2)\n2(R)\nr*l\n\ntwo\n{LEVEL}A note\n\nBest(2 pushes)"),
        format!("Title: Set\n\n{LEVEL}Title: one\nComment:\n\n{LEVEL}Title: old\nComment-End:\n\n{LEVEL}\nTitle: two\nAuthor(s): me"),
        format!("; Set\n\n{LEVEL}; one\n\n{LEVEL}; two\n"),
        format!("Title: one\nAuthor: me\n{LEVEL}\nTitle: two\nAuthor: me\n{LEVEL}"),
        format!("#########\n# A set #\n#########\n\n# one\n{LEVEL}Comment: short\n***********\n;two\n{LEVEL}").replace("short\n", "short\n\n").replace("*\n;", "*\n\n;"),
    ] {
        assert_eq!(levels(&file), Ok(vec![format!("one:{ROWS}"), format!("two:{ROWS}")]), "{file}");
    }
    for title in [
        "10",
        "#1",
        "No. 1",
        "B",
        "1-2",
        "### Level 12 ###",
        "$5 bill",
        "倉庫番",
    ] {
        assert_eq!(
            levels(&format!("{title}\n{LEVEL}")).unwrap().len(),
            1,
            "{title}"
        );
    }
}

#[test]
fn a_title_line_follows_a_blank_line_or_is_the_only_text() {
    for (header, title) in [
        ("Collection: Set\nAuthor: me\n\n", ""),
        ("Title: Set\nAuthor: me\n\n", ""),
        ("Author: me\n", ""),
        ("Some levels\nfor beginners\n\n", ""),
        ("Author: me\n\nPart 1: Easy\n\n", "Part 1: Easy"),
        (":: Saved today\nEasy\n", "Easy"),
    ] {
        let expected = [format!("{title}:{ROWS}"), format!("two:{ROWS}")];
        let file = format!("{header}{LEVEL}\ntwo\n{LEVEL}");
        assert_eq!(levels(&file).unwrap(), expected, "{file}");
    }
}

#[test]
fn a_bad_level_keeps_its_place_and_spoils_no_other() {
    for (bad, cause) in [
        (format!("{LEVEL}Game: Hexoban"), "another game"),
        (format!("Game: Trioban\n{LEVEL}"), "another game"),
        ("2(3#|#pb-.#|6#".to_owned(), "never closed"),
        ("11111\n12341\n11111".to_owned(), "a count must have"),
        ("WWWWW\nWPCTW\nWWWWW".to_owned(), "`W` is not a cell"),
    ] {
        let file = format!("{LEVEL}\n{bad}\n\n{LEVEL}");
        let levels = plugin::load::<SokobanConfig>(file.as_bytes()).unwrap();
        let read = levels
            .iter()
            .map(|it| it.config.board.characters("board", &XSB));
        let faults = Vec::from_iter(read.map(Result::err));
        assert!(
            matches!(&faults[..], [None, Some(fault), None] if fault.message().contains(cause)),
            "{file}: {faults:?}"
        );
    }
}

#[test]
fn a_wrong_file_is_refused_at_the_line_that_is_wrong() {
    for (file, line, words) in [
        ("\n6#|#pb-.#|6", 2, "a count must have"),
        ("\n2(3#|#pb-.#|6#", 2, "never closed"),
        ("999999999(999999999#)#", 1, "more cells"),
        ("99999999(#|)#", 1, "more cells"),
        ("Game: Hexoban\n\n6#|#pb-.#|6#", 1, "another game"),
        ("6#|#pb-.#|6#\nmetric: Moves", 2, "--set metric="),
        (
            "<?xml version=\"1.0\"?>\n<SokobanLevels>\n<Level></L>",
            3,
            "XML is broken",
        ),
        (
            "<SokobanLevels>\n<Level Id=\"1\"/></SokobanLevels>",
            2,
            "no rows",
        ),
        (
            "<SokobanLevels>\n<Levle><L>###</L></Levle></SokobanLevels>",
            2,
            "`<L>`",
        ),
    ] {
        let error = levels(file).unwrap_err();
        assert_eq!(
            error.line_and_column().map(|at| at.0),
            Some(line),
            "{file}: {error}"
        );
        assert!(error.to_string().contains(words), "{file}: {error}");
    }
}
