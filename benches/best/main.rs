//! Problems with a dominance, against the `rpid` crate: the time to a proof, and then the best
//! solution after ten seconds.
//!
//! ```text
//! RUSTFLAGS="--cfg rpid" cargo bench --bench best -- [--rounds N] [NAME…]
//! ```
//!
//! Without the flag, `rpid` is neither built nor raced. A `NAME` picks the races whose names
//! contain it.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../speed/harness.rs"]
mod harness;
mod models;
mod ours;
#[cfg(rpid)]
mod peer;

use harness::{Entrant, Race, Scoring, Work};
use models::{Knapsack, Model, Schedule, Tour};
use puzzle_search::engines::{Anytime, Auto};

const SECONDS: Option<f64> = Some(10.0);

fn main() {
    harness::main(&[
        to_a_proof("proof: tour of 40", || Tour::random(40, 600, 1)),
        to_a_proof("proof: tour of 60", || Tour::random(60, 500, 1)),
        to_a_proof("proof: knapsack of 200", || Knapsack::random(200, 1000, 2)),
        to_a_proof("proof: 18 jobs", || Schedule::random(18, 1)),
    ]);
    if std::env::args().any(|argument| argument == "--bench") {
        println!("\n| Race | `anytime` | CABS |\n|---|--:|--:|");
        in_ten_seconds("10 s: tour of 60", || Tour::random(60, 1000, 2));
        in_ten_seconds("10 s: tour of 100", || Tour::random(100, 800, 1));
        in_ten_seconds("10 s: knapsack of 2000", || {
            Knapsack::random(2000, 100_000, 1)
        });
        in_ten_seconds("10 s: 40 jobs", || Schedule::random(40, 1));
        in_ten_seconds("10 s: 100 jobs", || Schedule::random(100, 2));
    }
}

fn to_a_proof<M: Model>(name: &'static str, model: fn() -> M) -> Race {
    let entrant = |name, solve: fn(M) -> Option<Work>| {
        Entrant::new(name, move || solve(model()).expect("a solution"))
    };
    let entrants = vec![
        #[cfg(rpid)]
        entrant("rpid A*", |model| peer::astar(model, None)),
        #[cfg(rpid)]
        entrant("rpid CABS", |model| peer::cabs(model, None)),
        entrant("auto", |model| ours::solve(model, &Auto, None)),
        entrant("anytime", |model| ours::solve(model, &Anytime, None)),
    ];
    let scoring = Scoring::Time;
    Race {
        name,
        scoring,
        entrants,
    }
}

fn in_ten_seconds<M: Model>(name: &str, model: fn() -> M) {
    let is_name = |it: &String| !it.starts_with("--") && it.parse::<u32>().is_err();
    let names = Vec::from_iter(std::env::args().skip(1).filter(is_name));
    if !names.is_empty() && !names.iter().any(|it| name.contains(it)) {
        return;
    }
    let works = [
        ours::solve(model(), &Anytime, SECONDS),
        #[cfg(rpid)]
        peer::cabs(model(), SECONDS),
    ];
    let answers = works.map(|work| work.map_or("none".to_owned(), |it| it.answer.to_string()));
    println!("| {name} | {} |", answers.join(" | "));
}
