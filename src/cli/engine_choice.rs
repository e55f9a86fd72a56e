//! Choosing engines from the options, and speaking up about any option that they would ignore.

use std::path::Path;

use super::arguments::{EngineSettings, Limits, quantities};
use super::exit::Failure;
use super::output::messages::note;
use super::processes::Team;
use super::registry::Registry;
use super::registry::engines::{self, ChosenEngine, Shipped};
use crate::config::spelling::quoted;
use crate::engines::{Beam, DiskBfs, WeightedAStar};
use crate::run::{HeuristicChoice, Stats};

const ON_DISK: &[&str] = &["disk-bfs", "cluster-bfs"];

/// The engines that `labels` name, each once.
pub fn choose(
    registry: &Registry,
    labels: &[&str],
    settings: &EngineSettings,
) -> Result<Vec<ChosenEngine>, Failure> {
    let shipped = Shipped {
        weighted: settings.weight.map(WeightedAStar::new).transpose()?,
        beam: settings.width.map(Beam::new).unwrap_or_default(),
        ..Shipped::default()
    };
    let mut engines: Vec<ChosenEngine> = Vec::new();
    for label in labels.iter().map(|label| label.trim()) {
        if engines.iter().all(|engine| engine.label != label) {
            engines.push(read_label(registry, label, shipped.clone())?);
        }
    }
    // These change the answer, so a note would not be enough.
    for (option, is_given, taker) in [
        ("--weight", settings.weight.is_some(), "astar"),
        ("--width", settings.width.is_some(), "beam"),
    ] {
        if is_given && !include(&engines, &[taker]) {
            return Err(Failure::usage(
                format!("`{option}` is only for the engine `{taker}`"),
                format!("add `--engine {taker}`, or leave the option out"),
            ));
        }
    }
    if settings.work_dir.is_some() && !include(&engines, ON_DISK) {
        note("`--work-dir` is ignored: it is only for `disk-bfs` or `cluster-bfs`");
    }
    Ok(engines)
}

/// Reads a name, which may have a weight or a width after a colon.
fn read_label(
    registry: &Registry,
    label: &str,
    mut shipped: Shipped,
) -> Result<ChosenEngine, Failure> {
    let mut entry = engines::find(&registry.engines, label);
    if let Some((name, value)) = label.split_once(':').filter(|_| entry.is_err()) {
        let named = engines::find(&registry.engines, name)?;
        let refuse = |mend: String| Failure::usage(format!("cannot set {}", quoted(label)), mend);
        if named.is_among(&["astar"]) {
            let weight = value.trim().parse();
            let weight =
                weight.map_err(|_| refuse(format!("write a weight, as in `{name}:1.5`")))?;
            shipped.weighted = Some(WeightedAStar::new(weight)?);
        } else if named.is_among(&["beam"]) {
            let width = quantities::positive(value);
            shipped.beam = Beam::new(width.map_err(|why| refuse(format!("for a width, {why}")))?);
        } else {
            let mend = format!("`{name}` has no weight or width, so leave out the colon");
            return Err(refuse(mend));
        }
        entry = Ok(named);
    }
    Ok(ChosenEngine {
        label: label.to_owned(),
        entry: entry?.clone(),
        shipped,
    })
}

/// Whether any of `engines` is one of the library's with these `names`.
pub fn include(engines: &[ChosenEngine], names: &[&str]) -> bool {
    engines.iter().any(|engine| engine.entry.is_among(names))
}

/// Notes the options about heuristics that will have no effect.
pub fn note_idle_heuristics(
    engines: &[ChosenEngine],
    choices: &[HeuristicChoice],
    limits: &Limits,
) {
    let is_guided = engines.iter().any(|it| it.entry.info.uses_heuristic);
    if !is_guided && !choices.is_empty() {
        let labels = Vec::from_iter(engines.iter().map(|it| &*it.label)).join("` or `");
        note(&format!(
            "`--heuristic` is ignored: no heuristic is used by `{labels}`"
        ));
    }
    let may_be_tables = |it: &_| matches!(it, HeuristicChoice::Auto | HeuristicChoice::Tables);
    let may_use_tables = is_guided && (choices.is_empty() || choices.iter().any(may_be_tables));
    if limits.table_memory.is_some() && !may_use_tables {
        note("`--table-memory` is ignored: no pattern database will be used");
    }
}

/// Sets up the engines that keep an instance on disk, in `folder` if there is one. `identity` gives
/// a text that differs whenever the instance does, and the one that it has with no settings.
#[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
pub fn set_up_disks(
    engines: &mut [ChosenEngine],
    folder: Option<&Path>,
    identity: &dyn Fn() -> [String; 2],
    team: &Team,
) {
    let on_disk = Vec::from_iter(engines.iter_mut().filter(|it| it.entry.is_among(ON_DISK)));
    let is_shared = on_disk.len() > 1;
    for ChosenEngine { entry, shipped, .. } in on_disk {
        // A work folder is for one engine, so several get folders inside it.
        let folder = folder.map(|folder| match is_shared {
            true => folder.join(&entry.info.name),
            false => folder.to_owned(),
        });
        // A setting may only restore what was the default when the folder was made.
        let [identity, unset] = identity();
        let mut disk = DiskBfs::new().identity(&identity);
        disk.identity.former = (unset != identity).then(|| unset.into());
        shipped.disk = folder.iter().fold(disk, DiskBfs::work_dir);
        #[cfg(feature = "cluster")]
        {
            let mut cluster = team.engine.clone();
            cluster.identity = shipped.disk.identity.clone();
            shipped.cluster = folder.iter().fold(cluster, |it, dir| it.work_dir(dir));
        }
    }
}

/// Names the next steps after `ran`, the engine that did the work, ran out of memory on a puzzle
/// that `offers` these capabilities. There are `stats` if it was solving.
pub fn suggest_after_memory(offers: &[&str], ran: &str, stats: Option<&Stats>) {
    // Where each expansion finds barely one new state, many paths meet, and `ida` walks them all.
    let is_tree_like = stats.is_some_and(|stats| stats.stored / 5 > stats.expanded / 4);
    let is_two_way = stats.is_some() && offers.contains(&"predecessors");
    let has_bytes = offers.contains(&"packing") || offers.contains(&"compact");
    let can_pack = has_bytes && !ON_DISK.contains(&ran);
    let mut steps = String::new();
    for (helps, engine, why) in [
        (is_tree_like, "ida", "needs little"),
        (is_two_way, "bidirectional", "searches from both ends"),
        (can_pack, "disk-bfs --work-dir DIR", "keeps states on disk"),
    ] {
        if helps && engine != ran {
            steps += &format!("`--engine {engine}`, which {why}; or ");
        }
    }
    note(&format!(
        "`{ran}` ran out of memory; try {steps}a higher `--memory-limit`"
    ));
}
