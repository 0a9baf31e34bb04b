//! The rules of definitions, and of the wiring in a region.

use rustc_hash::{FxHashMap, FxHashSet};

use super::design::{Definition, Design, End, Kind, Port, Role, Statement};
use super::verify_body;
use crate::diagnostic::{Error, Result, Severity, ensure, error};

/// The errors and warnings of each definition in turn.
pub fn verify(design: &Design) -> Vec<Vec<Error>> {
    let each = |definition: &Definition| {
        let mut found = Vec::new();
        if let Err(error) = header(design, definition) {
            let place = format!("'dfg.{}' op {}", definition.role, definition.name);
            found.push(error.within(place).at(definition.span));
        } else if definition.role == Role::Region {
            region(design, definition, &mut found);
        } else {
            verify_body::check(definition, &mut found);
        }
        found
    };
    design.definitions.iter().map(each).collect()
}

fn header(design: &Design, definition: &Definition) -> Result<()> {
    let Definition { role, inputs, outputs, multiplicity, .. } = definition;
    let first = design.find(&definition.name).is_some_and(|first| std::ptr::eq(first, definition));
    ensure!(first, "this name is defined already");
    ensure!(definition.at_module_level, "a {role} must stand directly in the module");
    ensure!(definition.body.is_some() || *role != Role::Region, "a region needs a body");
    let sides = [("input", inputs, End::Output), ("output", outputs, End::Input)];
    let mut names = FxHashSet::default();
    for (side, ports, end) in sides {
        for (index, port) in ports.iter().enumerate() {
            let wanted = Port { end: (*role != Role::Operator).then_some(end), ..port.clone() };
            if port.end != wanted.end {
                return Err(
                    error!("{side} port #{index} must be {wanted}, not {port}").at(port.span)
                );
            }
            ensure!(names.insert(&port.name), "two ports are named {}", port.name);
        }
    }
    let (given, ports) = (multiplicity.len(), names.len());
    ensure!(given == 0 || given == ports, "multiplicity has {given} entries for {ports} ports");
    Ok(())
}

/// An end of a channel within a region, and how many instances use it.
struct Wire {
    port: Port,
    uses: usize,
}

fn region(design: &Design, region: &Definition, found: &mut Vec<Error>) {
    let mut wires: FxHashMap<&str, Wire> =
        region.ports().map(|port| (&*port.name, Wire { port: port.clone(), uses: 0 })).collect();
    let warning = |mut error: Error| {
        error.severity = Severity::Warning;
        error
    };
    for statement in region.statements() {
        let checked = match &statement.kind {
            Kind::Channel { .. } => channel(statement, &mut wires),
            Kind::Instance { .. } => Ok(()),
            _ => Err(warning(error!(
                "is not a channel, an instantiate or an embed, so it is ignored"
            ))),
        };
        found.extend(checked.err().map(|error| statement.blame(error)));
    }
    for statement in region.statements() {
        let checked = instance(design, region, statement, &mut wires);
        found.extend(checked.err().map(|error| statement.blame(error)));
    }
    if found.iter().any(|error| error.severity == Severity::Error) {
        return;
    }
    for (side, ports) in [("input", &region.inputs), ("output", &region.outputs)] {
        for (index, port) in ports.iter().enumerate() {
            let fault = match wires[&*port.name].uses {
                0 => "is dangling: nothing uses it".into(),
                1 => continue,
                uses => format!("is used {uses} times, so each reader gets its own copy"),
            };
            let message = format!("{}: {side} port #{index} ({}) {fault}", region.name, port.name);
            found.push(Error::warning(message).at(port.span));
        }
    }
    for statement in region.statements().iter().filter(|s| matches!(s.kind, Kind::Channel { .. })) {
        for (name, end) in statement.results.iter().zip(["write", "read"]) {
            if wires[&**name].uses == 0 {
                found.push(warning(
                    statement.error(format_args!("has an unused {end} end, {name}")),
                ));
            }
        }
    }
}

fn channel<'a>(statement: &'a Statement, wires: &mut FxHashMap<&'a str, Wire>) -> Result<()> {
    let Kind::Channel { capacity, ty } = &statement.kind else { return Ok(()) };
    ensure!(statement.results.len() == 2, "has two results: the write end and the read end");
    for (name, end) in statement.results.iter().zip([End::Input, End::Output]) {
        let port =
            Port { name: name.clone(), end: Some(end), ty: ty.clone(), span: statement.span };
        ensure!(wires.insert(name, Wire { port, uses: 0 }).is_none(), "defines {name} again");
    }
    ensure!(*capacity >= 0, "has the negative size {capacity}");
    Ok(())
}

fn instance(
    design: &Design,
    region: &Definition,
    statement: &Statement,
    wires: &mut FxHashMap<&str, Wire>,
) -> Result<()> {
    let Kind::Instance { callee: name, inputs, outputs } = &statement.kind else { return Ok(()) };
    let embeds = statement.op == "dfg.embed";
    let wanted = if embeds { "region" } else { "process or operator" };
    let callee = design.find(name).filter(|callee| (callee.role == Role::Region) == embeds);
    let callee = callee.ok_or_else(|| error!("names {name}, which is no {wanted}"))?;
    ensure!(!embeds || !reaches(design, callee, region), "makes {} contain itself", region.name);
    let sides = [
        ("input", inputs, &callee.inputs, End::Output),
        ("output", outputs, &callee.outputs, End::Input),
    ];
    for (side, given, ports, end) in sides {
        let differs = format_args!("has a signature that differs from that of {name}");
        ensure!(
            given.len() == ports.len(),
            "{differs}: {} {side}s, not {}",
            given.len(),
            ports.len()
        );
        for (index, (given, port)) in given.iter().zip(ports).enumerate() {
            let used = &given.name;
            let wire = wires
                .get_mut(&**used)
                .ok_or_else(|| error!("uses {used}, which is not defined"))?;
            let same = (wire.port.end, &wire.port.ty) == (given.end, &given.ty);
            ensure!(same, "gives {used} the type {given}, but it is {}", wire.port);
            ensure!(
                given.end == Some(end),
                "takes {used} as {side} #{index}, but it faces the other way"
            );
            ensure!(
                given.ty == port.ty,
                "{differs}: {side} #{index} carries {}, not {}",
                given.ty,
                port.ty
            );
            wire.uses += 1;
            ensure!(end == End::Output || wire.uses == 1, "is a second writer of {used}");
        }
    }
    Ok(())
}

/// Whether `from` is `to`, or embeds it at any depth.
fn reaches(design: &Design, from: &Definition, to: &Definition) -> bool {
    let (mut seen, mut next) = (FxHashSet::default(), vec![&*from.name]);
    while let Some(name) = next.pop() {
        if let Some(definition) = design.find(name).filter(|_| seen.insert(name)) {
            next.extend(definition.statements().iter().filter_map(Statement::callee));
        }
    }
    seen.contains(&*to.name)
}
