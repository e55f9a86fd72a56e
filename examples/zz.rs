use puzzle_search::engines::*;
use puzzle_search::puzzles::{tiles::*, hanoi::*};
use puzzle_search::*;
#[global_allocator]
static A: CountingAllocator = CountingAllocator;
fn cpu() -> f64 { let mut t = libc::timespec{tv_sec:0,tv_nsec:0}; unsafe{libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID,&mut t)}; t.tv_sec as f64 + t.tv_nsec as f64*1e-9 }
#[path="../tests/tables/support.rs"] #[allow(dead_code)] mod support;
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let n = |i: usize| a[i].parse::<usize>().unwrap();
    let mut s = Search::new().threads(1).cache_dir("/tmp/team/tables-cache").on_note(|n| eprintln!("{n}"));
    if let Ok(m) = std::env::var("TM") { s = s.table_memory(m.parse::<u64>().unwrap() << 20) }
    let h = |i: usize| match &*a[i] {"basic"=>HeuristicChoice::Basic,"tables"=>HeuristicChoice::Tables,_=>HeuristicChoice::Auto};
    let t = cpu();
    match &*a[1] {
        "korf" => { let s = s.heuristic(h(2)); let mut g=0;
            for (i,l) in std::fs::read_to_string("/work/shared/data/korf100.tsv").unwrap().lines().skip(1).enumerate() {
                if a[2]=="basic" && ![2,4,5,6,8,13,16,18,20,23].contains(&(i+1)) {continue}
                let v: Vec<u8> = l.split_whitespace().map(|x| x.parse().unwrap()).collect();
                let c = TilesConfig::new(v[1..17].chunks(4).map(<[u8]>::to_vec)).goal((0..4).map(|r| 4*r..4*r+4));
                let r = s.solve(&Tiles::new(&c).unwrap(), &Ida).unwrap();
                assert_eq!(r.cost(), Some(v[17] as u64)); g += r.stats.generated;
                if i==0 {println!("first {:.2} peak {}", cpu()-t, r.stats.peak_bytes)}
            } println!("generated {g} {:.1}M/s", g as f64/(cpu()-t)/1e6) }
        "ex" => { let (r,c)=(n(2) as u8,n(3) as u8); let p = Tiles::new(&TilesConfig::new((0..r).map(|i| i*c..i*c+c))).unwrap();
            for _ in 0..n(4) { let t=cpu(); let e = s.explore(&p,&Bfs).unwrap(); let t1=cpu();
            let st = p.starts().into_iter().next().unwrap();
            if r*c<12 {pathfinding::prelude::bfs(&st, |x| {let mut v=[*x;4]; let mut k=0; p.successors(x, |_,n| {v[k]=n;k+=1}); v.into_iter().take(k)}, |_| false);}
            println!("{} {} {:.3} pf {:.3}", e.states(), e.stats.peak_bytes, t1-t, cpu()-t1) } }
        "hx" => { let p = Hanoi::new(&HanoiConfig::new(n(2),n(3))).unwrap(); for _ in 0..3 {let t=cpu(); let e = s.explore(&p,&Bfs).unwrap(); println!("{} {} {:.3}", e.states(), e.stats.peak_bytes, cpu()-t)} }
        "h" => { let p = Hanoi::new(&HanoiConfig::new(n(2),n(3))).unwrap(); let s=s.heuristic(h(4)).memory_limit(8<<30);
            let r = match &*a[5] {"astar"=>s.solve(&p,&AStar), "bi"=>s.solve(&p,&Bidirectional), "bae"=>s.solve(&p,&Bae), _=>s.solve(&p,&Auto)}.unwrap(); println!("{:?} {} {} {:?}", r.cost(), r.engine, r.heuristic, r.stats) }
        "24" => { let s = s.heuristic(HeuristicChoice::Tables).node_limit(n(5) as u64 * 1_000_000);
            for seed in n(2)..n(3) {
                let p = Tiles::<8>::sized(&TilesConfig::new((0..5).map(|r| (5*r..5*r+5).map(|x| (x+1)%25)))).unwrap();
                let mut rng = fastrand::Rng::with_seed(seed as u64);
                let mut st = p.starts().into_iter().next().unwrap(); let mut prev = st;
                for _ in 0..n(4) { let mut v=vec![]; p.successors(&st, |_,x| if x!=prev {v.push(x)}); prev=st; rng.shuffle(&mut v); if rng.usize(..100) < n(6) {v.sort_by_key(|x| !p.heuristic().unwrap().estimate(x))} st=v[0]; }
                let b = p.tiles(&st); let t=cpu();
                let p = Tiles::<8>::sized(&TilesConfig::new(b.chunks(5).map(<[u8]>::to_vec))).unwrap();
                let r = s.solve(&p,&Ida).unwrap();
                println!("{seed} {b:?} md {} {:?} lb {} gen {} cpu {:.1}", p.heuristic().unwrap().estimate(&p.starts().into_iter().next().unwrap()), r.cost(), r.lower_bound, r.stats.generated, cpu()-t);
            } }
        "fix" => { support::estimates(&s.heuristic(HeuristicChoice::Tables).cache_dir("tests/tables/format-1"), &support::Graph::chain(600, |node| (node % 3) as u32)); }
        "ron" => { let c = plugin::load::<TilesConfig>(&std::fs::read(&a[2]).unwrap()).unwrap().remove(0).config; let r = s.heuristic(h(3)).solve(&Tiles::new(&c).unwrap(), &Auto).unwrap(); println!("{:?} {} {} {:?}", r.cost(), r.engine, r.heuristic, r.stats) }
        _ => {}
    }
    println!("cpu {:.3}", cpu()-t);
}
