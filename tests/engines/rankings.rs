//! The reusable rankings, against plain enumeration and known counts.

use fastrand::Rng;
use puzzle_search::Ranking;
use puzzle_search::ranking::{Combinations, Permutations};

/// The first and last ranks, and some between.
fn some_ranks(count: u64) -> Vec<u64> {
    let mut rng = Rng::with_seed(count);
    [0, count - 1]
        .into_iter()
        .chain((0..500).map(|_| rng.u64(..count)))
        .collect()
}

#[test]
fn combinations_number_bitboards_in_their_order() {
    for chosen in 0..=11 {
        let ranking = Combinations::new(11, chosen).unwrap();
        let boards =
            Vec::from_iter((0..1u64 << 11).filter(|board| board.count_ones() as usize == chosen));
        assert_eq!(ranking.count(), boards.len() as u64);
        for (rank, board) in (0..).zip(boards) {
            assert_eq!((ranking.rank(&board), ranking.unrank(rank)), (rank, board));
        }
    }
}

#[test]
fn large_combinations_round_trip() {
    for (items, chosen, count) in [
        (64, 32, 1_832_624_140_942_590_534),
        (1024, 4, 45_545_029_376),
        (200, 198, 19_900),
    ] {
        let ranking = Combinations::new(items, chosen).unwrap();
        assert_eq!(ranking.count(), count);
        for rank in some_ranks(count) {
            let choice = Vec::from_iter(ranking.items(rank));
            assert!(choice.is_sorted_by(|a, b| a > b) && choice[0] < items);
            assert_eq!(ranking.rank_of(choice.into_iter().rev()), rank);
        }
    }
}

#[test]
fn permutations_are_numbered_in_dictionary_order() {
    for items in [3, 16, 17, 24] {
        let ranking = Permutations::new(items.into(), 3).unwrap();
        let pairs = (0..items).flat_map(|a| (0..items).map(move |b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| (0..items).map(move |c| [a, b, c]));
        let lists = Vec::from_iter(triples.filter(|[a, b, c]| a != b && b != c && a != c));
        assert_eq!(ranking.count(), lists.len() as u64);
        for (rank, list) in (0..).zip(lists) {
            assert_eq!((ranking.rank(&list), ranking.unrank(rank)), (rank, list));
        }
    }
}

#[test]
fn large_permutations_round_trip() {
    for (items, length) in [(16, 16), (20, 20), (256, 8)] {
        let ranking = Permutations::new(items, length).unwrap();
        for rank in some_ranks(ranking.count()) {
            assert_eq!(ranking.rank_of(ranking.items(rank)), rank);
        }
    }
}

#[test]
fn an_array_of_ranges_counts_like_a_clock() {
    let clock = [0..60, 0..60, 0..24];
    for second in some_ranks(86_400) {
        let digits = [second % 60, second / 60 % 60, second / 3600].map(|digit| digit as u8);
        assert_eq!(
            (clock.rank(&digits), clock.unrank(second)),
            (second, digits)
        );
    }
}

#[test]
fn a_space_too_large_to_number_is_refused() {
    assert!(Permutations::new(21, 21).is_none() && Permutations::new(3, 4).is_none());
    assert!(Combinations::new(68, 34).is_none() && Combinations::new(3, 4).is_none());
}
