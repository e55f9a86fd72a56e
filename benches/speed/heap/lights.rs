//! Lights Out: a press switches a light and its four neighbours.

pub type Lights = Vec<Vec<bool>>;

const SIDE: usize = 5;

pub fn dark() -> Lights {
    vec![vec![false; SIDE]; SIDE]
}

pub fn scrambled(presses: usize, seed: u64) -> Lights {
    let (mut lights, mut places) = (dark(), places(&dark()));
    fastrand::Rng::with_seed(seed).shuffle(&mut places);
    (places[..presses].iter()).for_each(|place| press(&mut lights, place));
    lights
}

pub fn places(_: &Lights) -> Vec<(usize, usize)> {
    Vec::from_iter((0..SIDE * SIDE).map(|at| (at / SIDE, at % SIDE)))
}

pub fn press(lights: &mut Lights, &(row, column): &(usize, usize)) {
    for (down, right) in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)] {
        let row = lights.get_mut(row.wrapping_add_signed(down));
        if let Some(light) = row.and_then(|it| it.get_mut(column.wrapping_add_signed(right))) {
            *light = !*light;
        }
    }
}

pub fn successors(lights: &Lights) -> Vec<Lights> {
    let after = |place| {
        let mut next = lights.clone();
        press(&mut next, place);
        next
    };
    places(lights).iter().map(after).collect()
}

pub fn is_dark(lights: &Lights) -> bool {
    lights.iter().flatten().all(|&light| !light)
}

/// The lights as the bits of one number.
pub fn packed(lights: &Lights) -> u32 {
    (lights.iter().flatten()).fold(0, |bits, &light| bits << 1 | u32::from(light))
}
