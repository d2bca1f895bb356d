//! A flowchart and its geometry as a BPMN 2.0 file.

use std::fmt::{self, Write};

use super::{EXACT_NAME, Flowchart, Symbol};
use crate::formats::names::{self, Escaped};

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
    xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI"
    xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"
    xmlns:di="http://www.omg.org/spec/DD/20100524/DI"
    xmlns:procmine="urn:procmine:bpmn:1"
    id="definitions" targetNamespace="urn:procmine:model" exporter="procmine">
  <process id="process" isExecutable="false">
"#;

/// Where a flowchart is drawn, in the order of its nodes and flows.
pub struct Geometry {
    /// The left, top, width and height of each node.
    pub bounds: Vec<[f64; 4]>,
    /// The corners of each flow.
    pub waypoints: Vec<Vec<(f64, f64)>>,
}

/// The BPMN file of a flowchart.
pub fn write(chart: &Flowchart, geometry: &Geometry) -> String {
    let mut out = String::from(HEADER);
    write_process(&mut out, chart)
        .and_then(|()| write_diagram(&mut out, chart, geometry))
        .expect("a String takes any text");
    out + "</definitions>\n"
}

fn write_process(out: &mut String, chart: &Flowchart) -> fmt::Result {
    let mut ends = vec![(Vec::new(), Vec::new()); chart.nodes.len()];
    for (flow, &(source, target)) in chart.flows.iter().enumerate() {
        ends[target].0.push(flow);
        ends[source].1.push(flow);
    }
    for (node, (symbol, (incoming, outgoing))) in chart.nodes.iter().zip(ends).enumerate() {
        let tag = match symbol {
            Symbol::Start => "startEvent",
            Symbol::End => "endEvent",
            Symbol::Task(_) => "task",
            Symbol::Exclusive => "exclusiveGateway",
            Symbol::Parallel => "parallelGateway",
        };
        write!(out, r#"    <{tag} id="node_{node}""#)?;
        match symbol {
            Symbol::Task(name) => {
                write!(out, r#" name="{}""#, Escaped(name))?;
                names::exact(name).map_or(Ok(()), |exact| write!(out, r#" {EXACT_NAME}="{exact}""#))?;
            }
            Symbol::Exclusive | Symbol::Parallel => {
                write!(out, r#" gatewayDirection="{}""#, direction(incoming.len(), outgoing.len()))?;
            }
            Symbol::Start | Symbol::End => {}
        }
        out.push_str(">\n");
        incoming.iter().try_for_each(|flow| writeln!(out, "      <incoming>flow_{flow}</incoming>"))?;
        outgoing.iter().try_for_each(|flow| writeln!(out, "      <outgoing>flow_{flow}</outgoing>"))?;
        writeln!(out, "    </{tag}>")?;
    }
    for (flow, (source, target)) in chart.flows.iter().enumerate() {
        writeln!(out, r#"    <sequenceFlow id="flow_{flow}" sourceRef="node_{source}" targetRef="node_{target}"/>"#)?;
    }
    writeln!(out, "  </process>")
}

fn direction(incoming: usize, outgoing: usize) -> &'static str {
    match (incoming > 1, outgoing > 1) {
        (true, true) => "Mixed",
        (true, false) => "Converging",
        (false, true) => "Diverging",
        (false, false) => "Unspecified",
    }
}

fn write_diagram(out: &mut String, chart: &Flowchart, geometry: &Geometry) -> fmt::Result {
    writeln!(out, r#"  <bpmndi:BPMNDiagram id="diagram">"#)?;
    writeln!(out, r#"    <bpmndi:BPMNPlane id="plane" bpmnElement="process">"#)?;
    for (node, (symbol, [x, y, width, height])) in chart.nodes.iter().zip(&geometry.bounds).enumerate() {
        let marker = if *symbol == Symbol::Exclusive { r#" isMarkerVisible="true""# } else { "" };
        writeln!(out, r#"      <bpmndi:BPMNShape id="shape_{node}" bpmnElement="node_{node}"{marker}>"#)?;
        writeln!(out, r#"        <dc:Bounds x="{x:.1}" y="{y:.1}" width="{width}" height="{height}"/>"#)?;
        writeln!(out, "      </bpmndi:BPMNShape>")?;
    }
    for (flow, corners) in geometry.waypoints.iter().enumerate() {
        writeln!(out, r#"      <bpmndi:BPMNEdge id="edge_{flow}" bpmnElement="flow_{flow}">"#)?;
        corners.iter().try_for_each(|(x, y)| writeln!(out, r#"        <di:waypoint x="{x:.1}" y="{y:.1}"/>"#))?;
        writeln!(out, "      </bpmndi:BPMNEdge>")?;
    }
    writeln!(out, "    </bpmndi:BPMNPlane>\n  </bpmndi:BPMNDiagram>")
}
