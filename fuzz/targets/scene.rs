#![no_main]

use orrery_sim::scene::Scene;

// Lines that begin with `>` are settings for the scene in the others.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix('>')));
    let toml = Vec::from_iter(text.lines().filter(|line| !line.starts_with('>'))).join("\n");
    let _ = toml.parse::<Scene>();
    if let Ok(Ok(scene)) = toml.parse().map(|table| Scene::with_settings(table, &settings))
        && let Ok(written) = scene.to_toml()
    {
        written.parse::<Scene>().expect("a written scene can be read");
    }
});
