//! Water sort: pour coloured water between tubes until each holds one colour.

pub type Tubes = Vec<Vec<u8>>;

const HEIGHT: usize = 4;

pub fn shuffled(colours: u8, seed: u64) -> Tubes {
    let mut water = Vec::from_iter((0..colours).flat_map(|colour| [colour; HEIGHT]));
    fastrand::Rng::with_seed(seed).shuffle(&mut water);
    let mut tubes = Vec::from_iter(water.chunks(HEIGHT).map(<[u8]>::to_vec));
    tubes.extend([Vec::new(), Vec::new()]);
    tubes.sort();
    tubes
}

pub fn pours(tubes: &Tubes) -> Vec<(usize, usize)> {
    let mut pours = Vec::new();
    for (from, source) in tubes.iter().enumerate() {
        let Some(top) = source.last() else { continue };
        for (to, target) in tubes.iter().enumerate() {
            if from != to && target.len() < HEIGHT && target.last().is_none_or(|it| it == top) {
                pours.push((from, to));
            }
        }
    }
    pours
}

/// The order of the tubes does not matter, so they are kept sorted.
pub fn pour(tubes: &mut Tubes, &(from, to): &(usize, usize)) {
    let colour = *tubes[from].last().unwrap();
    while tubes[to].len() < HEIGHT && tubes[from].last() == Some(&colour) {
        tubes[from].pop();
        tubes[to].push(colour);
    }
    tubes.sort();
}

pub fn successors(tubes: &Tubes) -> Vec<Tubes> {
    let after = |played| {
        let mut next = tubes.clone();
        pour(&mut next, played);
        next
    };
    pours(tubes).iter().map(after).collect()
}

pub fn is_sorted(tubes: &Tubes) -> bool {
    (tubes.iter()).all(|it| it.is_empty() || *it == [it[0]; HEIGHT])
}

/// Each run of one colour must move, except one at the bottom for each colour.
pub fn estimate(tubes: &Tubes) -> u32 {
    let runs: usize = tubes.iter().map(|it| it.chunk_by(u8::eq).count()).sum();
    let bottoms = tubes.iter().filter_map(|it| it.first());
    runs as u32
        - bottoms
            .fold(0_u64, |set, colour| set | 1 << colour)
            .count_ones()
}
