//! Rankings and packings in one line, and the optional methods from closures.

use std::fmt::Debug;

use puzzle_search::packing::{ByRank, LowBytes, Plain};
use puzzle_search::{Packing, Ranking};

fn packed<S: PartialEq + Debug>(packing: &impl Packing<S>, state: S) -> Vec<u8> {
    let mut bytes = vec![0; packing.packed_len()];
    packing.pack(&state, &mut bytes);
    assert_eq!(packing.unpack(&bytes), state);
    bytes
}

#[test]
fn a_product_of_ranges_numbers_every_state_once() {
    let ranking = (-128i8..=127, [0usize..3, 5..7], 10u16..12);
    assert_eq!(ranking.size(), 256 * 3 * 2 * 2);
    let packing = ByRank::new(&ranking).unwrap();
    for rank in 0..ranking.size() {
        let state = ranking.unrank(rank);
        assert_eq!(ranking.rank(&state), rank);
        assert_eq!(packed(&packing, state), (rank as u16).to_le_bytes());
    }
    assert_eq!(ranking.unrank(257), (-127, [1, 5], 10));
}

#[test]
fn a_value_out_of_range_is_never_taken_for_another_state() {
    let ranking = (0u8..3, 1u8..3, 7u8..=7);
    for state in [(3, 1, 7), (0, 0, 7), (0, 1, 8)] {
        assert!(ranking.rank(&state) >= ranking.size());
    }
}

#[test]
fn a_ranking_too_large_to_number_has_no_packing() {
    assert!(ByRank::new([0..=u32::MAX, 0..=u32::MAX, 0..=1]).is_none());
    assert_eq!(ByRank::new(0..256u16).unwrap().packed_len(), 1);
    assert_eq!(ByRank::new(0..257u16).unwrap().packed_len(), 2);
}

#[test]
fn plain_values_pack_the_same_on_every_machine() {
    let state = (-2i16, [Some('é'), None], true, 1usize);
    let expected = [
        &[254, 255][..],
        &[1, 233, 0, 0, 0],
        &[0; 5],
        &[1],
        &[1, 0, 0, 0, 0, 0, 0, 0],
    ];
    assert_eq!(packed(&Plain, state), expected.concat());
}

#[test]
fn low_bytes_keep_only_what_is_used() {
    assert_eq!(
        packed(&LowBytes::for_bits(65), [1u64 << 63, 1]),
        [0, 0, 0, 0, 0, 0, 0, 128, 1]
    );
    assert_eq!(packed(&(Plain, LowBytes(2)), (7u8, [1u8, 2, 0])), [7, 1, 2]);
}
