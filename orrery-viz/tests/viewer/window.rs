//! The real program on a display of its own (Xvfb), with real keys and a real pointer (xdotool).

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use tempfile::TempDir;

use crate::{Picture, SIZE, VIEW, eventually, write_run};

/// A display with a folder to work in, which holds `run`.
struct Desk {
    folder: TempDir,
    display: String,
    /// The display's server, and then the viewer.
    programs: Vec<Child>,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        write_run(&folder.path().join("run"), 0..13);
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-nocursor",
            "-noreset",
            "-screen",
            "0",
        ]);
        server.stderr(Stdio::null()).arg(format!("{SIZE}x24")).arg("-fbdir").arg(folder.path());
        let mut server = server
            .stdout(Stdio::piped())
            .spawn()
            .expect("`scripts/system-packages display` installs Xvfb");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { folder, display: format!(":{number}"), programs: vec![server] }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    fn viewer(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_orrery-view"), &format!("--size {SIZE} {arguments}"))
    }

    /// Returns once something is drawn, with the keys going to the window.
    fn start(&mut self, mut viewer: Command) {
        self.programs.push(viewer.spawn().unwrap());
        self.until(|screen| screen.levels().any(|level| level > 190));
        self.act("search --sync --name .Orrery windowfocus --sync mousemove 5 300");
    }

    /// On the run, paused, in its known view.
    fn start_on_the_run(&mut self, scale: &str) {
        let mut viewer = self.viewer(&format!("run --paused --set {}", VIEW.join(" --set ")));
        viewer.env("WINIT_X11_SCALE_FACTOR", scale);
        self.start(viewer);
    }

    fn act(&self, actions: &str) {
        assert!(self.command("xdotool", actions).status().unwrap().success());
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn screen(&self) -> Picture {
        let file = fs::read(self.path("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 4 * SIZE.area()..].as_chunks().0.iter();
        let pixels = pixels.map(|&[blue, green, red, _]| [red, green, blue]).collect();
        Picture { width: SIZE.width as usize, pixels }
    }

    #[track_caller]
    fn until(&self, is_right: impl Fn(&Picture) -> bool) -> Picture {
        eventually(|| Some(self.screen()).filter(&is_right))
    }

    /// Waits until the viewer uses no processor time for a second. On a busy machine its background
    /// threads may get none for that long, so all must also be asleep.
    #[track_caller]
    fn until_idle(&self) -> Picture {
        let process = PathBuf::from(format!("/proc/{}", self.programs[1].id()));
        let ticks = || {
            let stat = fs::read_to_string(process.join("stat")).unwrap();
            let threads = fs::read_dir(process.join("task")).unwrap().flatten();
            let mut stats = threads.flat_map(|it| fs::read_to_string(it.path().join("stat")));
            (
                stats.all(|stat| stat.contains(") S ")),
                Vec::from_iter(stat.split(' ').skip(13).take(2)).join(" "),
            )
        };
        eventually(|| {
            let before = ticks();
            thread::sleep(Duration::from_secs(1));
            (before.0 && ticks() == before).then(|| self.screen())
        })
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        for mut program in self.programs.drain(..).rev() {
            // Killed outright, the server would leave its socket behind.
            if program.try_wait().is_ok_and(|status| status.is_none()) {
                let _ = Command::new("sh").arg("-c").arg(format!("kill {}", program.id())).status();
            }
            let _ = program.wait();
        }
    }
}

fn has_panel(screen: &Picture) -> bool {
    screen.at(780, 100) != [0; 3]
}

#[test]
fn the_pointer_and_the_keys_change_the_screen() {
    let mut desk = Desk::new();
    desk.start_on_the_run("1");
    desk.until(has_panel);
    desk.act("key Tab");
    desk.until(|it| !has_panel(it) && it.is_lit(400, 300) && it.is_lit(500, 300));
    let home = desk.until_idle();

    desk.act("keydown shift mousemove 100 100 mousedown 1 mousemove 70 140 mouseup 1 keyup shift");
    desk.until(|it| it.is_lit(370, 340) && it.is_lit(470, 340) && !it.is_lit(400, 300));
    desk.act("mousemove 370 340 click 4");
    desk.until(|it| {
        it.is_lit(370, 340) && !it.is_lit(470, 340) && (490..530).any(|x| it.is_lit(x, 340))
    });
    desk.act("key r");
    desk.until(|it| *it == home);
    // A turn through one radian.
    desk.act("mousemove 100 100 mousedown 3 mousemove 260 100");
    desk.until(|it| it.is_lit(454, 300) && !it.is_lit(500, 300));
    desk.act("mouseup 3 key r key minus key minus key minus");
    desk.until(|it| it.at(500, 300)[1] > 40 && it.at(500, 300)[1] < home.at(500, 300)[1] - 30);
    desk.act("key r key period key period key period");
    desk.until(|it| it.is_lit(400, 200));
    desk.act("mousemove 400 200 click --repeat 2 --delay 1 1");
    desk.until(|it| it.is_lit(400, 300) && it.is_lit(400, 599));
    desk.act("key r key question");
    desk.until(|it| it.at(300, 130) != [0; 3]);
    desk.act("key Escape key bracketright key bracketright key space");
    desk.until(|it| it.is_lit(400, 300) && (210..290).any(|y| (310..390).any(|x| it.is_lit(x, y))));
    desk.act("key q");
    assert!(eventually(|| desk.programs[1].try_wait().unwrap()).success());
}

#[test]
fn a_saved_view_exports_as_the_window_shows_it() {
    let mut desk = Desk::new();
    fs::write(desk.path("view-0001.toml"), "precious").unwrap();
    desk.start(desk.viewer("collision --set count=4000"));
    desk.act("key Tab mousemove 200 200 mousedown 1 mousemove 230 260 mouseup 1 click 4 key equal sleep 1 key space");
    desk.until_idle();
    desk.act("key v");
    eventually(|| desk.path("view-0002.toml").exists().then_some(()));
    let exported = Picture::exported(&desk.path("view-0002.toml"));
    desk.until(|it| it.difference(&exported) <= 2);
    assert_eq!(fs::read_to_string(desk.path("view-0001.toml")).unwrap(), "precious");
}

#[test]
fn resizing_and_hiding_on_a_dense_screen_lose_nothing() {
    let mut desk = Desk::new();
    desk.start_on_the_run("2");
    // The panel is twice as many pixels wide, and so covers the planet.
    desk.until(|it| it.at(270, 60) != [0; 3] && it.at(230, 60) == [0; 3]);
    desk.act("key Tab");
    desk.until(|it| it.at(270, 60) == [0; 3] && it.is_lit(500, 300));
    let before = desk.until_idle();
    desk.act("search --name .Orrery windowsize 400 200");
    desk.until(|it| it.is_lit(200, 100) && it.is_lit(250, 100));
    desk.act("search --name .Orrery windowsize 1 1 sleep 0.2 windowunmap --sync windowsize 800 600 windowmap");
    desk.until(|it| *it == before);
}

#[test]
fn what_cannot_be_shown_is_named() {
    let desk = Desk::new();
    let mut blind = desk.viewer("");
    blind.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let mut old = desk.viewer("figure-eight");
    old.env("MESA_GL_VERSION_OVERRIDE", "2.1");
    let cases = [
        (blind, "orrery-export"),
        (old, "orrery-export"),
        (desk.viewer("colision"), "collision"),
        (desk.viewer("nosuch"), "or a field: black-hole"),
        (desk.viewer("run --set look.glwo=1"), "look.glow"),
        (desk.viewer("run --set look.white=0"), "look.white"),
        (desk.viewer("run --time 7"), "from 0 to 1"),
        (desk.viewer("run --out nowhere"), "nowhere is not a folder"),
    ];
    for (mut command, words) in cases {
        let output = command.output().unwrap();
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && told.contains(words), "{words}: {told}");
    }
}

#[test]
fn the_manuals_commands_open() {
    let manual = include_str!("../../../docs/viewer.md");
    let commands =
        Vec::from_iter(manual.lines().filter_map(|line| line.strip_prefix("orrery-view")));
    assert!(commands.len() >= 3);
    for arguments in commands {
        let mut desk = Desk::new();
        desk.start(desk.viewer(arguments.split('#').next().unwrap()));
        desk.until(has_panel);
    }
}
