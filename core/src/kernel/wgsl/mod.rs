//! Writes an optimised kernel as WGSL.

mod vectors;

use vectors::{Dialect, Operand};

use super::ir::{
    Buffer, Expr, Kernel, Lines, LoopKind, MatrixOp, Memory, Operator, Patch, Scalar, Stmt, THREAD,
    index_text,
};
use crate::algebra::{BinOp, Int};
use crate::diagnostic::{Result, bail, error};

impl Kernel {
    /// A module whose entry point has the kernel's name. The passes must have run.
    pub fn wgsl(&self) -> Result<String> {
        let dialect = Dialect { shader_f16: self.shader_f16 };
        let mut writer = Writer { kernel: self, dialect, lines: Lines::default(), temporaries: 0 };
        writer.declarations();
        writer.lines.push("");
        writer.lines.push(format_args!("@compute @workgroup_size({})", self.threads));
        writer.lines.open(format_args!(
            "fn {}(@builtin(workgroup_id) block: vec3<u32>, @builtin(local_invocation_index) {THREAD}: u32)",
            self.name
        ));
        writer.statements(&self.body)?;
        writer.lines.close();
        Ok(writer.lines.text)
    }
}

struct Writer<'k> {
    kernel: &'k Kernel,
    dialect: Dialect,
    lines: Lines,
    temporaries: usize,
}

impl Writer<'_> {
    fn declarations(&mut self) {
        if self.kernel.matrices.is_some() {
            self.lines.push("enable wgpu_cooperative_matrix;");
        }
        if self.kernel.shader_f16 {
            self.lines.push("enable f16;\n");
        }
        for (binding, buffer) in self.kernel.bindings().enumerate() {
            let access = if buffer.memory == Memory::Input { "read" } else { "read_write" };
            let (name, array) = (&buffer.name, self.array(buffer));
            self.lines.push(format_args!(
                "@group(0) @binding({binding}) var<storage, {access}> {name}: {array};"
            ));
        }
        for buffer in self.kernel.buffers.iter().filter(|buffer| buffer.memory == Memory::Shared) {
            self.lines.push(format_args!(
                "var<workgroup> {}: {};",
                buffer.name,
                self.array(buffer)
            ));
        }
    }

    fn array(&self, buffer: &Buffer) -> String {
        let unit = if buffer.atomic {
            "atomic<u32>".into()
        } else {
            self.dialect.name(buffer.unit_type())
        };
        match buffer.memory {
            Memory::Input | Memory::Output => format!("array<{unit}>"),
            Memory::Matrix(role) => format!("coop_mat{0}x{0}<{unit}, {role}>", buffer.len.isqrt()),
            Memory::Shared | Memory::Register => {
                format!("array<{unit}, {}>", buffer.len.div_ceil(buffer.unit))
            }
        }
    }

    fn statements(&mut self, body: &[Stmt]) -> Result<()> {
        for stmt in body {
            match stmt {
                Stmt::Let(name, index) => {
                    self.lines.push(format_args!("let {name} = {};", index_text(index)))
                }
                Stmt::Alloc(id) => {
                    let buffer = self.kernel.buffer(*id);
                    if buffer.memory != Memory::Shared {
                        // naga hoists a bare `var` out of its loop, so the zeros are written out.
                        self.lines.push(format_args!(
                            "var {} = {}();",
                            buffer.name,
                            self.array(buffer)
                        ));
                    }
                }
                Stmt::Store { buffer, index, value } => {
                    self.store(self.kernel.buffer(*buffer), index, value)?
                }
                Stmt::Barrier => self.lines.push("workgroupBarrier();"),
                Stmt::Matrix(op) => self.matrix_op(op),
                Stmt::For(inner) if inner.kind == LoopKind::Serial => {
                    let (name, end, step) = (&inner.axis.name, inner.axis.end, inner.axis.step);
                    self.lines.open(format_args!(
                        "for (var {name} = 0u; {name} < {end}; {name} += {step})"
                    ));
                    self.statements(&inner.body)?;
                    self.lines.close();
                }
                Stmt::For(inner) => bail!("WGSL has no loop that is {}", inner.kind),
                Stmt::If(condition, body) => {
                    let condition = self.expression(condition)?.text;
                    self.lines.open(format_args!("if {condition}"));
                    self.statements(body)?;
                    self.lines.close();
                }
                Stmt::Block(name, body) => {
                    self.lines.push(format_args!("// {name}"));
                    self.statements(body)?;
                }
            }
        }
        Ok(())
    }

    fn matrix_op(&mut self, op: &MatrixOp) {
        let name = |id| &self.kernel.buffer(id).name;
        let place = |patch: &Patch| {
            format!("&{}[{}], {}u", name(patch.buffer), index_text(&patch.base), patch.pitch())
        };
        let order = if op.patch().is_some_and(Patch::is_row_major) { "T" } else { "" };
        let line = match *op {
            MatrixOp::Load(matrix, ref from) => {
                let ty = self.array(self.kernel.buffer(matrix));
                format!("{} = coopLoad{order}<{ty}>({});", name(matrix), place(from))
            }
            MatrixOp::MultiplyAdd([a, b, c]) => {
                format!("{2} = coopMultiplyAdd({}, {}, {2});", name(a), name(b), name(c))
            }
            MatrixOp::Store(matrix, ref to) => {
                format!("coopStore{order}({}, {});", name(matrix), place(to))
            }
        };
        self.lines.push(line);
    }

    /// Where each piece of `width` lanes of an access lies: its unit, and its first lane in that.
    fn pieces(buffer: &Buffer, index: &Expr, width: u32) -> Result<Vec<(Operand, Int)>> {
        let (base, stride, lanes) =
            index.as_ramp().ok_or_else(|| error!("{} has no index", buffer.name))?;
        let unit = Int::Static(buffer.unit.into());
        (0..lanes / width)
            .map(|piece| {
                let first = base.plus(&Int::Static(stride * i64::from(piece * width)))?;
                let text =
                    format!("{}[{}]", buffer.name, index_text(&first.over(&unit)?.simplified()));
                Ok((Operand { text, ty: buffer.unit_type() }, first.modulo(&unit)?.simplified()))
            })
            .collect()
    }

    fn load(&self, buffer: &Buffer, index: &Expr) -> Result<Operand> {
        let width = index.run().min(buffer.unit);
        let mut parts = Vec::new();
        for (mut unit, lane) in Self::pieces(buffer, index, width)? {
            if buffer.atomic {
                unit.text = format!("atomicLoad(&{})", unit.text);
            }
            parts.push(self.dialect.extract(&unit, &lane, width)?);
        }
        self.dialect.concat(parts)
    }

    fn store(&mut self, buffer: &Buffer, index: &Expr, value: &Expr) -> Result<()> {
        let packing = buffer.unit_type().packing(self.dialect.shader_f16);
        let width = if index.run() >= buffer.unit { buffer.unit } else { index.run().min(packing) };
        let pieces = Self::pieces(buffer, index, width)?;
        let mut value = self.expression(value)?;
        if pieces.len() > 1 {
            let name = format!("value_{}", self.temporaries);
            self.temporaries += 1;
            self.lines.push(format_args!("let {name} = {};", value.text));
            value.text = name;
        }
        for (piece, (unit, lane)) in (0..).zip(pieces) {
            let part =
                self.dialect.extract(&value, &Int::Static(piece * i64::from(width)), width)?;
            if width == buffer.unit && !buffer.atomic {
                self.lines.push(format_args!("{} = {};", unit.text, part.text));
                continue;
            }
            let place = self.dialect.component(&unit, &lane)?;
            let part = if packing > 1 { self.dialect.word(&part) } else { part.text };
            let (offset, bits) =
                (self.dialect.bit_offset(unit.ty, &lane)?, width * buffer.scalar.bits());
            if width == packing && !buffer.atomic {
                self.lines.push(format_args!("{place} = {part};"));
            } else if buffer.atomic {
                self.lines.push(format_args!(
                    "atomicAnd(&{place}, insertBits(0xffffffffu, 0u, {offset}, {bits}));"
                ));
                self.lines.push(format_args!(
                    "atomicOr(&{place}, insertBits(0u, {part}, {offset}, {bits}));"
                ));
            } else {
                self.lines
                    .push(format_args!("{place} = insertBits({place}, {part}, {offset}, {bits});"));
            }
        }
        Ok(())
    }

    fn expression(&self, expr: &Expr) -> Result<Operand> {
        if let Expr::Load(buffer, index) = expr {
            return self.load(self.kernel.buffer(*buffer), index);
        }
        let ty = self.kernel.type_of(expr);
        let operands: Vec<Operand> = expr
            .operands()
            .iter()
            .map(|operand| self.expression(operand))
            .collect::<Result<_>>()?;
        let text = match (expr, &operands[..]) {
            (Expr::Index(index), _) if matches!(index.as_binary(), Some((BinOp::Xor, ..))) => {
                format!("({})", index_text(index))
            }
            (Expr::Index(index), _) => index_text(index),
            (Expr::Zero(_), _) => format!("{}()", self.dialect.name(ty)),
            (Expr::Broadcast(one, _), _) if matches!(**one, Expr::Zero(_)) => {
                format!("{}()", self.dialect.name(ty))
            }
            (Expr::Broadcast(..), [one]) if ty.scalar.is_arithmetic() => {
                format!("{}({})", self.dialect.name(ty), one.text)
            }
            (Expr::Broadcast(_, lanes), [one]) => {
                return self.dialect.concat(vec![one.clone(); *lanes as usize]);
            }
            (Expr::Binary(Operator::Add, _), [a, b]) => format!("({} + {})", a.text, b.text),
            (Expr::Binary(operator, _), [a, b]) => format!("{} {operator} {}", a.text, b.text),
            (Expr::Select(_), [condition, a, b]) => {
                format!("select({}, {}, {})", b.text, a.text, condition.text)
            }
            (Expr::Call(intrinsic, _), [a, b, c]) => {
                format!("{intrinsic}({}, {}, {})", a.text, b.text, c.text)
            }
            (Expr::Cast(to, _), [value]) => return self.cast(*to, value),
            _ => bail!("WGSL cannot express {}", self.kernel.text(expr)),
        };
        Ok(Operand { text, ty })
    }

    fn cast(&self, to: Scalar, value: &Operand) -> Result<Operand> {
        let (from, ty, text) = (value.ty, to.lanes(value.ty.lanes), &value.text);
        let packed =
            from.packing(self.dialect.shader_f16) > 1 || ty.packing(self.dialect.shader_f16) > 1;
        let text = match (from.scalar, to, from.lanes) {
            _ if !packed => format!("{}({text})", self.dialect.name(ty)),
            (Scalar::F16, _, 1) => format!("unpack2x16float({text}).x"),
            (Scalar::F16, _, 2) => format!("unpack2x16float({text})"),
            (_, Scalar::F16, 1) => format!("pack2x16float(vec2({text}, 0.0))"),
            (_, Scalar::F16, 2) => format!("pack2x16float({text})"),
            (Scalar::BF16, _, 1) => format!("bitcast<f32>({text} << 16)"),
            (_, Scalar::BF16, 1) => format!("((bitcast<u32>({text}) + 0x8000) >> 16)"),
            (Scalar::I8, _, 1) => format!("{to}(extractBits(i32({text}), 0, 8))"),
            (_, _, 1) => format!("{to}({text})"),
            (_, _, lanes) => {
                let width = if from.scalar == Scalar::F16 || to == Scalar::F16 { 2 } else { 1 };
                let part = |i| {
                    self.cast(
                        to,
                        &self.dialect.extract(value, &Int::Static(i64::from(i * width)), width)?,
                    )
                };
                return self.dialect.concat((0..lanes / width).map(part).collect::<Result<_>>()?);
            }
        };
        Ok(Operand { text, ty })
    }
}
