//! Reading moves by the names that a puzzle prints.

use puzzle_search::Puzzle;
use puzzle_search::plugin::{BadMove, Presentation};

/// Each move adds its number to a total, which may not pass the target.
struct Sum(&'static [(&'static str, u32)], u32);

impl Puzzle for Sum {
    type State = u32;
    type Move = &'static str;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, total: &u32, mut visit: impl FnMut(&'static str, u32)) {
        let legal = self.0.iter().filter(|(_, more)| total + more <= self.1);
        legal.for_each(|&(name, more)| visit(name, total + more));
    }

    fn is_goal(&self, total: &u32) -> bool {
        *total == self.1
    }
}

impl Presentation for Sum {}

fn read(sum: &Sum, text: &str) -> Result<Vec<&'static str>, BadMove> {
    let mut moves = Vec::new();
    sum.read_moves(&0, text, &mut moves).map(|()| moves)
}

#[test]
fn a_name_with_a_space_is_read_in_the_way_that_solves_the_puzzle() {
    let sum = |target| Sum(&[("a", 1), ("b", 2), ("a b", 5)], target);
    assert_eq!(read(&sum(3), "a b").unwrap(), ["a", "b"]);
    assert_eq!(read(&sum(5), "a b").unwrap(), ["a b"]);
    assert_eq!(read(&sum(7), "a b b").unwrap(), ["a b", "b"]);
    assert_eq!(read(&sum(5), "a b b").unwrap(), ["a", "b", "b"]);
    assert!(
        read(&sum(9), "a b")
            .unwrap_err()
            .reason
            .contains("several ways")
    );
    assert_eq!(read(&sum(9), "a, b \"a b\"").unwrap(), ["a", "b", "a b"]);
}

#[test]
fn case_is_ignored_only_in_words_and_squares() {
    let words = Sum(&[("Left", 1), ("a1-b2", 1)], 9);
    assert_eq!(read(&words, "LEFT A1-B2").unwrap(), ["Left", "a1-b2"]);
    assert!(read(&Sum(&[("R", 1)], 9), "r").is_err());
    assert!(read(&Sum(&[("R2", 1)], 9), "r2").is_err());
    assert!(read(&Sum(&[("Take(a)", 1)], 9), "Take(A)").is_err());
    assert!(read(&Sum(&[("Up", 1), ("UP", 2)], 9), "up").is_err());
}

#[test]
fn what_is_no_move_at_all_is_told_from_an_illegal_move() {
    let is_unreadable = |target, text| {
        let sum = Sum(&[("one", 1), ("two", 2)], target);
        read(&sum, text).unwrap_err().is_unreadable
    };
    assert!(!is_unreadable(3, "two two"));
    assert!(is_unreadable(3, "two ?!"));
    // The same moves are legal wherever one looks, as on a cube.
    assert!(is_unreadable(1000, "two three"));
}
