//! Settings and assumptions, for a plug-in that only derives `Deserialize`.

use puzzle_search::config::{InputError, Instance, Setting, Text};
use puzzle_search::plugin::{self, Host, Plugin};
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Jugs {
    sizes: Vec<u32>,
    target: u32,
    #[serde(default)]
    most_pours: Option<u32>,
}

/// Its plug-in has no `set`.
#[derive(Debug, Deserialize)]
#[serde(from = "Jugs")]
struct Checked(u32);

impl From<Jugs> for Checked {
    fn from(jugs: Jugs) -> Self {
        Self(jugs.target)
    }
}

impl Plugin for Jugs {
    const NAME: &'static str = "jugs";

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let lines = text
            .number_paragraphs()?
            .into_iter()
            .flat_map(|lines| lines.config);
        let jugs = lines.map(|line| {
            let sizes = line
                .words()
                .map(|word| word.number())
                .collect::<Result<_, _>>()?;
            let jugs = Self {
                sizes,
                target: 1,
                most_pours: Some(9),
            };
            Ok(Instance::new(jugs).assuming("target", "The target is 1."))
        });
        jugs.collect()
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "sizes" => self.sizes = setting.read()?,
            "target" => self.target = setting.read()?,
            "most_pours" => self.most_pours = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, _: H) -> Result<H::Output, InputError> {
        Err(InputError::new("this plug-in is only for loading"))
    }
}

impl Plugin for Checked {
    const NAME: &'static str = "jugs";

    fn from_text(_: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Ok(vec![Instance::new(Self(1))])
    }

    fn build<H: Host>(self, _: H) -> Result<H::Output, InputError> {
        Err(InputError::new("this plug-in is only for loading"))
    }
}

fn load<C: Plugin>(file: &str, settings: &[&str]) -> Result<Vec<Instance<C>>, InputError> {
    let settings: Vec<Setting> = settings
        .iter()
        .map(|it| it.parse())
        .collect::<Result<_, _>>()?;
    plugin::instances(&Text::decode(file.as_bytes())?.with_settings(&settings)).collect()
}

const FILES: [&str; 3] = [
    "3 5 8\n4 9\n",
    "Jugs(sizes: [3, 5, 8], Target: 1, most_pours: 9)\nJugs(sizes: [4, 9], target: 1, most_pours: 9)",
    r#"[{"sizes": [3, 5, 8], "target": 1, "most_pours": 9}, {"sizes": [4, 9], "target": 1, "most_pours": 9}]"#,
];

#[test]
fn a_setting_changes_its_field_of_every_instance_and_no_other() {
    let jugs = |sizes: &[u32], target, most_pours| Jugs {
        sizes: sizes.to_vec(),
        target,
        most_pours,
    };
    for file in FILES {
        let configs = |settings| {
            Vec::from_iter(
                load::<Jugs>(file, settings)
                    .unwrap()
                    .into_iter()
                    .map(|it| it.config),
            )
        };
        assert_eq!(
            configs(&["target=2", "TARGET = 4"]),
            [jugs(&[3, 5, 8], 4, Some(9)), jugs(&[4, 9], 4, Some(9))]
        );
        assert_eq!(
            configs(&["sizes=[7]", "most-pours=none"]),
            vec![jugs(&[7], 1, None); 2]
        );
        assert_eq!(
            configs(&["most_pours=Some(2)"])[1],
            jugs(&[4, 9], 1, Some(2))
        );
    }
}

#[test]
fn a_setting_may_give_a_field_that_the_file_lacks() {
    assert_eq!(
        load::<Jugs>("(sizes: [3])", &["target=2"]).unwrap()[0]
            .config
            .target,
        2
    );
}

#[test]
fn a_wrong_setting_is_named_and_not_blamed_on_the_file() {
    for file in FILES {
        for (setting, words) in [
            ("targte=2", "did you mean `target`?"),
            ("target=two", "cannot set `target`: expected a whole number"),
            ("sizes=[1, -2]", "cannot set `sizes`: `-2` is out of range"),
            ("sizes=[1", "cannot set `sizes`: this `[` is never closed"),
            ("target=1, most_pours: 2", "cannot set `target`"),
            ("target", "sets no field"),
        ] {
            let error = load::<Jugs>(file, &[setting]).unwrap_err();
            assert!(error.to_string().contains(words), "{file}: {error}");
            assert_eq!(error.line_and_column(), None, "{file}: {error}");
        }
    }
}

#[test]
fn a_setting_that_cannot_be_applied_is_refused() {
    assert_eq!(
        load::<Checked>(FILES[1], &["target=4"]).unwrap()[0]
            .config
            .0,
        4
    );
    let error = load::<Checked>(FILES[0], &["target=4"]).unwrap_err();
    assert!(
        error.to_string().contains("write the file as RON"),
        "{error}"
    );
}

#[test]
fn what_is_set_is_no_longer_assumed() {
    let assumed = |settings| load::<Jugs>(FILES[0], settings).unwrap()[0].assumed();
    assert_eq!(assumed(&["most_pours=3"]), ["The target is 1."]);
    assert!(assumed(&["Target=3"]).is_empty());
}

#[test]
fn nothing_above_a_config_is_lost_but_comments_and_words() {
    let config = "Jugs(sizes: [3], target: 1)";
    for line in [
        "Target: 2",
        "Target = 2",
        "Sizes: [4]",
        "Other (sizes: [4], target: 2)",
        "3 5 8",
        "s..r..",
    ] {
        assert!(
            load::<Jugs>(&format!("{line}\n{config}"), &[]).is_err(),
            "{line}"
        );
    }
    for lines in [
        "// target: 2",
        "/* the\ntarget: 2 */",
        "Author: me",
        "Jugs (easy)",
    ] {
        assert_eq!(
            load::<Jugs>(&format!("{lines}\n{config}"), &[])
                .unwrap()
                .len(),
            1,
            "{lines}"
        );
    }
    for lines in [
        "Jugs (sizes: [4], target: 2)",
        "JUGS (sizes: [4], target: 2),",
    ] {
        assert_eq!(
            load::<Jugs>(&format!("{lines}\n{config}"), &[])
                .unwrap()
                .len(),
            2,
            "{lines}"
        );
    }
}
