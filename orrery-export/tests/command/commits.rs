//! The galaxy of commits, from a mock GitHub on loopback and from a real repository.

#[path = "../../../orrery-viz/tests/commits/mock.rs"]
mod mock;

use std::{fs, process::Command};

use orrery_viz::fields::commits::History;

use self::mock::{Mock, Reply, Repo, TOKEN};
use crate::{Desk, report};

/// A command whose home is the desk and whose GitHub is the mock.
fn command(desk: &Desk, mock: &Mock, arguments: &str) -> Command {
    let mut command = desk.command(arguments);
    command.args(["--size", "240x135"]).env_remove("GH_TOKEN").env_remove("XDG_CACHE_HOME");
    command
        .env("HOME", desk.path(""))
        .env("GITHUB_API_URL", &mock.address)
        .env("GITHUB_TOKEN", TOKEN);
    command
}

#[test]
fn the_token_goes_from_the_environment_to_the_api_alone() {
    let (desk, mock, proxy) = (Desk::new(), Mock::new([Repo::line("dome", 150)]), Mock::new([]));
    let fetch = "commits --set github=observatory --out a.png";
    report(command(&desk, &mock, fetch).env("ALL_PROXY", &proxy.address));
    let requests = mock.state().requests.clone();
    assert!(
        requests
            .iter()
            .all(|it| it.method == "GET" && it.headers["authorization"].ends_with(TOKEN))
    );
    assert!(requests.len() == 4 && proxy.state().requests.is_empty());

    // Someone who is given the file sees the same, with no token and no request.
    let cache = fs::read_dir(desk.path(".cache/orrery")).unwrap().next().unwrap().unwrap().path();
    fs::copy(&cache, desk.path("gift")).unwrap();
    report(
        command(&desk, &mock, "commits --set cache=gift --out b.png").env_remove("GITHUB_TOKEN"),
    );
    assert_eq!(fs::read(desk.path("a.png")).unwrap(), fs::read(desk.path("b.png")).unwrap());
    assert_eq!(mock.state().requests.len(), 4);
    report(&mut command(
        &desk,
        &mock,
        "commits --set cache=gift --set look.names=false --out c.png",
    ));
    assert!(desk.png("b.png") != desk.png("c.png"));

    mock.meddle(|request, _| Reply::saying(400, &request.headers["authorization"]));
    let failure = command(&desk, &mock, fetch).output().unwrap();
    let said = String::from_utf8([failure.stdout, failure.stderr].concat()).unwrap();
    assert!(!failure.status.success() && said.contains("Bearer [token]"), "{said}");
    assert!(!format!("{said} {cache:?} {:?}", History::load(&cache).unwrap()).contains(TOKEN));
}

#[test]
fn the_manuals_commands_work() {
    let (desk, mock) = (Desk::new(), Mock::new([Repo::line("dome", 5)]));
    let script = "git init -q code/dome && git -C code/dome -c user.name=test \
                  -c user.email=test@example.com commit -q --allow-empty -m Begin";
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(desk.path(""));
    assert!(shell.args(["-c", script]).status().unwrap().success());

    let manual = include_str!("../../../docs/commits.md").replace("USER", "observatory");
    let commands =
        Vec::from_iter(manual.lines().filter_map(|it| it.strip_prefix("orrery-export ")));
    assert!(commands.len() >= 3);
    for arguments in commands {
        report(&mut command(&desk, &mock, arguments.split('#').next().unwrap()));
    }
}
