//! Whatever `ron` or `serde_json` reads as a config, the loader reads to the same value.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::{Range, RangeInclusive};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use puzzle_search::config::InputError;
use puzzle_search::plugin::{self, Host, Plugin};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    puzzle: String,
    letter: char,
    numbers: (i64, u64, f64, [u8; 2]),
    choice: Choice,
    optional: Option<Option<Choice>>,
    by_name: BTreeMap<String, Vec<Choice>>,
    by_number: BTreeMap<i8, Wrapper>,
    ranges: (Range<i8>, RangeInclusive<u8>),
    loose: Loose,
    tagged: Tagged,
    r#type: Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::upper_case_acronyms)]
enum Choice {
    NONE,
    SOME(bool),
    True,
    TRUE,
    Pair(u8, String),
    Fields { on: bool, name: Option<String> },
    Holds(Point),
    Wraps(Wrapper),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Point {
    x: u8,
    #[serde(rename = "X")]
    other_x: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapper(char);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Nothing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Number(i32),
    Choice(Choice),
    Words(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Plain,
    Named { name: String },
    At { point: Option<Point> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    name: String,
    #[serde(flatten)]
    point: Point,
}

macro_rules! plugins {
    ($($config:ty)*) => {$(
        impl Plugin for $config {
            const NAME: &'static str = "sample";

            fn build<H: Host>(self, _: H) -> Result<H::Output, InputError> {
                Err(InputError::new("this plug-in is only for loading"))
            }
        }
    )*};
}

#[derive(Debug, Deserialize)]
struct Span {
    cells: Range<u8>,
}

plugins!(Span Everything Choice Tagged Flattened Point Wrapper);

/// Those that the loader changes outside strings, and those that mean something to it.
fn character() -> impl Strategy<Value = char> {
    let awkward =
        "\u{a0}\u{200d}\u{200b}\u{ad}\u{feff}\u{2028}\u{85}\u{3000}\u{1b}\n\r\t\"'\\#;%/*“(],:_ ";
    prop_oneof![3 => select(Vec::from_iter(awkward.chars())), 1 => any::<char>()]
}

fn string() -> impl Strategy<Value = String> {
    prop::collection::vec(character(), 0..6).prop_map(String::from_iter)
}

fn choice() -> impl Strategy<Value = Choice> {
    prop_oneof![
        select(vec![Choice::NONE, Choice::True, Choice::TRUE]),
        any::<bool>().prop_map(Choice::SOME),
        (any::<u8>(), string()).prop_map(|(number, name)| Choice::Pair(number, name)),
        (any::<bool>(), prop::option::of(string()))
            .prop_map(|(on, name)| Choice::Fields { on, name }),
        any::<(u8, u8)>().prop_map(|(x, other_x)| Choice::Holds(Point { x, other_x })),
        character().prop_map(|letter| Choice::Wraps(Wrapper(letter))),
    ]
}

fn tagged() -> impl Strategy<Value = Tagged> {
    prop::option::of(string())
        .prop_map(|name| name.map_or(Tagged::Plain, |name| Tagged::Named { name }))
}

prop_compose! {
    fn everything()(
        (puzzle, letter) in (string(), character()),
        numbers in any::<(i64, u64, f64, [u8; 2])>(),
        optional in prop::option::of(prop::option::of(choice())),
        by_name in prop::collection::btree_map(string(), prop::collection::vec(choice(), 0..3), 0..3),
        by_number in prop::collection::btree_map(any::<i8>(), character().prop_map(Wrapper), 0..3),
        ends in any::<(i8, i8, u8, u8)>(),
        loose in prop_oneof![
            any::<i32>().prop_map(Loose::Number),
            choice().prop_map(Loose::Choice),
            prop::collection::vec(string(), 0..3).prop_map(Loose::Words),
        ],
        (choice, tagged) in (choice(), tagged()),
    ) -> Everything {
        let ranges = (ends.0..ends.1, ends.2..=ends.3);
        Everything { puzzle, letter, numbers, choice, optional, by_name, by_number, ranges, loose, tagged, r#type: Nothing }
    }
}

fn style() -> impl Strategy<Value = PrettyConfig> {
    any::<[bool; 6]>().prop_map(|[names, escapes, ranges, some, newtypes, variants]| {
        let mut extensions = Extensions::empty();
        extensions.set(Extensions::IMPLICIT_SOME, some);
        extensions.set(Extensions::UNWRAP_NEWTYPES, newtypes);
        extensions.set(Extensions::UNWRAP_VARIANT_NEWTYPES, variants);
        let style = PrettyConfig::new()
            .struct_names(names)
            .escape_strings(escapes);
        style.compact_ranges(ranges).extensions(extensions)
    })
}

/// Writes `config` in four ways, and returns how many of them their own library reads back.
fn assert_loads_alike<C: Plugin + Serialize + PartialEq + Debug>(
    config: &C,
    style: &PrettyConfig,
) -> usize {
    let ron = [
        ron::to_string(config),
        ron::ser::to_string_pretty(config, style.clone()),
    ];
    let ron = ron
        .map(Result::unwrap)
        .map(|file| (ron::from_str::<C>(&file).ok(), file));
    let json = [
        serde_json::to_string(config),
        serde_json::to_string_pretty(config),
    ];
    let json = json
        .map(Result::unwrap)
        .map(|file| (serde_json::from_str(&file).ok(), file));
    // A NUL is no text, and the ends of lines are the editor's and not the author's.
    let is_text = |file: &str| {
        !file.contains('\0')
            && !file.contains("\r\n")
            && (file.contains('\n') || !file.contains('\r'))
    };
    let files = ron
        .into_iter()
        .chain(json)
        .filter(|(_, file)| is_text(file));
    let read = files.filter_map(|(expected, file)| {
        let loaded = plugin::load::<C>(file.as_bytes());
        let loaded = loaded.map(|all| Vec::from_iter(all.into_iter().map(|one| one.config)));
        assert_eq!(loaded, Ok(vec![expected?]), "{file}");
        Some(())
    });
    read.count()
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_struct_loads_as_its_library_reads_it(config in everything(), style in style()) {
        prop_assert!(assert_loads_alike(&config, &style) >= 2);
    }

    #[test]
    fn a_config_need_not_be_a_plain_struct(
        (choice, tagged, name, letter) in (choice(), tagged(), string(), character()),
        style in style(),
    ) {
        let point = Point { x: 1, other_x: 2 };
        prop_assert!(assert_loads_alike(&choice, &style) >= 2);
        prop_assert!(assert_loads_alike(&tagged, &style) >= 2);
        prop_assert!(assert_loads_alike(&Wrapper(letter), &style) >= 2);
        let flattened = Flattened { name, point };
        prop_assert!(assert_loads_alike(&flattened, &style) >= 2);
    }
}

#[test]
fn forms_that_no_serializer_writes_load_too() {
    for file in [
        "[16, 2]",
        "Point /* a /* nested */ remark */ (r#x: 0x1_0, X: +2u8,)",
        "#![enable(implicit_some, unwrap_newtypes)] (x: 0b10000, X: b'\\x02')",
    ] {
        let expected = ron::from_str(file).or_else(|_| serde_json::from_str(file));
        assert_eq!(expected.ok(), Some(Point { x: 16, other_x: 2 }), "{file}");
        let loaded = plugin::load::<Point>(file.as_bytes()).unwrap();
        assert_eq!(loaded[0].config, Point { x: 16, other_x: 2 }, "{file}");
    }
}

#[test]
fn a_range_that_includes_its_end_is_not_read_as_one_that_does_not() {
    let loaded = plugin::load::<Span>(b"(cells: 1..5)").unwrap();
    assert_eq!(loaded[0].config.cells, 1..5);
    assert!(plugin::load::<Span>(b"(cells: 1..=5)").is_err());
}

#[test]
fn our_own_comments_may_stand_where_serde_knows_no_type() {
    let file = "(kind: \"At\", point: Some((\n x: 1, # across\n X: 2,\n)))";
    let point = Some(Point { x: 1, other_x: 2 });
    let loaded = plugin::load::<Tagged>(file.as_bytes()).unwrap();
    assert_eq!(loaded[0].config, Tagged::At { point });
}
