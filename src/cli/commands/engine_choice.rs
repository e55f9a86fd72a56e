//! Choosing engines from the options, and speaking up about any option that they would ignore.

use std::path::PathBuf;

use crate::cli::arguments::{EngineSettings, Limits, quantities};
use crate::cli::batch::Job;
use crate::cli::exit::Failure;
use crate::cli::output::messages::note;
use crate::cli::registry::Registry;
use crate::cli::registry::engines::{self, ChosenEngine, Setting, Shipped};
use crate::config::spelling::quoted;
use crate::engines::{Beam, DiskBfs, WeightedAStar};
use crate::run::{HeuristicChoice, Stats};

/// The engines that a command will run.
pub struct EngineChoice {
    pub engines: Vec<ChosenEngine>,
    work_dir: Option<PathBuf>,
}

impl EngineChoice {
    pub fn new(
        registry: &Registry,
        labels: &[impl AsRef<str>],
        settings: &EngineSettings,
    ) -> Result<Self, Failure> {
        let shipped = Shipped {
            weighted: settings.weight.map(WeightedAStar::new).transpose()?,
            beam: settings.width.map(Beam::new).unwrap_or_default(),
            ..Shipped::default()
        };
        let mut engines: Vec<ChosenEngine> = Vec::new();
        for label in labels.iter().map(|label| label.as_ref().trim()) {
            if engines.iter().all(|engine| engine.label != label) {
                engines.push(choose(registry, label, shipped.clone())?);
            }
        }
        let work_dir = settings.work_dir.clone();
        let choice = Self { engines, work_dir };
        for (option, is_given, setting) in [
            ("--weight", settings.weight.is_some(), Setting::Weight),
            ("--width", settings.width.is_some(), Setting::Width),
            ("--work-dir", settings.work_dir.is_some(), Setting::WorkDir),
        ] {
            if !is_given || choice.takes(setting) {
                continue;
            }
            let takers = registry.engines.iter().filter(|it| it.takes(setting));
            let takers = Vec::from_iter(takers.map(|it| it.info.name.as_str())).join("` or `");
            // The others change the answer, so a note would not be enough.
            if setting != Setting::WorkDir {
                return Err(Failure::usage(
                    format!("`{option}` is only for the engine `{takers}`"),
                    format!("add `--engine {takers}`, or leave the option out"),
                ));
            }
            note(&format!("`{option}` is ignored: it is only for `{takers}`"));
        }
        Ok(choice)
    }

    /// Whether any of the engines takes `setting`.
    pub fn takes(&self, setting: Setting) -> bool {
        self.engines
            .iter()
            .any(|engine| engine.entry.takes(setting))
    }

    /// Notes the options about heuristics that will have no effect.
    pub fn note_idle_heuristics(&self, choices: &[HeuristicChoice], limits: &Limits) {
        let is_guided = self.engines.iter().any(|it| it.entry.info.uses_heuristic);
        if !is_guided && !choices.is_empty() {
            let labels = Vec::from_iter(self.engines.iter().map(|it| it.label.as_str()));
            let labels = labels.join("` or `");
            note(&format!(
                "`--heuristic` is ignored: no heuristic is used by `{labels}`"
            ));
        }
        let may_be_tables = |choice: &HeuristicChoice| {
            matches!(choice, HeuristicChoice::Auto | HeuristicChoice::Tables)
        };
        if limits.table_memory.is_some()
            && !(is_guided && (choices.is_empty() || choices.iter().any(may_be_tables)))
        {
            note("`--table-memory` is ignored: no pattern database will be used");
        }
    }

    /// The engines, set up for one instance.
    pub fn for_job(&self, job: &Job<'_>) -> Vec<ChosenEngine> {
        let mut engines = self.engines.clone();
        let mut on_disk = Vec::from_iter(
            engines
                .iter_mut()
                .filter(|it| it.entry.takes(Setting::WorkDir)),
        );
        let is_shared = on_disk.len() > 1;
        for ChosenEngine { entry, shipped, .. } in &mut on_disk {
            // A work folder holds one instance for one engine, so any others get folders inside it.
            let folder = self.work_dir.clone().map(|mut folder| {
                let instance = job.heading.instance;
                folder.extend(
                    job.file_number
                        .map(|file| format!("file-{file}-instance-{instance}")),
                );
                folder.extend(is_shared.then_some(&entry.info.name));
                folder
            });
            let disk = DiskBfs::new().identity(job.identity());
            shipped.disk = folder.iter().fold(disk, DiskBfs::work_dir);
            #[cfg(feature = "cluster")]
            {
                let cluster = job.team.engine().identity(job.identity());
                shipped.cluster = folder
                    .iter()
                    .fold(cluster, |it, folder| it.work_dir(folder));
            }
        }
        engines
    }

    /// Names the next steps after `ran`, the engine that did the work, ran out of memory. There are
    /// `stats` if it was solving.
    pub fn suggest_after_memory(&self, job: &Job<'_>, ran: &str, stats: Option<&Stats>) {
        let offers = job.puzzle.offers();
        // Where each expansion finds barely one new state, many paths meet, and `ida` walks them all.
        let is_tree_like = stats.is_some_and(|stats| stats.stored / 5 > stats.expanded / 4);
        let is_two_way = stats.is_some() && offers.contains(&"predecessors");
        let has_bytes = offers.contains(&"packing") || offers.contains(&"compact");
        let can_pack = !self.takes(Setting::WorkDir) && has_bytes;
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
}

/// Reads a name, which may have a weight or a width after a colon.
fn choose(registry: &Registry, label: &str, mut shipped: Shipped) -> Result<ChosenEngine, Failure> {
    let whole = engines::find(&registry.engines, label);
    let entry = match label.split_once(':').filter(|_| whole.is_err()) {
        None => whole?,
        Some((name, value)) => {
            let entry = engines::find(&registry.engines, name)?;
            let refuse =
                |mend: String| Failure::usage(format!("cannot set {}", quoted(label)), mend);
            if entry.takes(Setting::Weight) {
                let weight = value.trim().parse();
                let weight =
                    weight.map_err(|_| refuse(format!("write a weight, as in `{name}:1.5`")))?;
                shipped.weighted = Some(WeightedAStar::new(weight)?);
            } else if entry.takes(Setting::Width) {
                let width = quantities::positive(value);
                shipped.beam =
                    Beam::new(width.map_err(|why| refuse(format!("for a width, {why}")))?);
            } else {
                return Err(refuse(format!(
                    "`{name}` has no weight or width, so leave out the colon"
                )));
            }
            entry
        }
    };
    Ok(ChosenEngine {
        label: label.to_owned(),
        entry: entry.clone(),
        shipped,
    })
}
