package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

// The dispatch loop has opcodes of its own for common instructions, and for some pairs of them.
func TestInstructionsMatchCompiledCode(t *testing.T) {
	var snippets []native.Snippet
	add := func(result, code string, params ...string) {
		s := numerictest.Call(result, "unused", params...)
		s.Decls, s.Code = nil, strings.ReplaceAll(code, "; ", "\n")
		snippets = append(snippets, s)
	}
	compare := func(test, typ string) {
		add("i1", fmt.Sprintf("%%r = %s %s %%a, %%b", test, typ), typ, typ)
		add("i8", fmt.Sprintf("%%c = %s %s %%a, %%b; br i1 %%c, label %%yes, label %%end; yes:; br label %%end; end:; "+
			"%%r = phi i8 [ 1, %%yes ], [ 2, %%0 ]", test, typ), typ, typ)
	}
	ints, floats := each("i1,i8,i16,i32,i33,i64,i128"), each("float,double,x86_fp80")
	for _, i := range append(ints[1:len(ints):len(ints)], "<4 x i16>") {
		for _, op := range each("add,add nsw,add nuw,sub,sub nsw,sub nuw,mul,mul nsw,mul nuw,udiv,sdiv,urem,srem,udiv exact,sdiv exact," +
			"and,or,or disjoint,xor,shl,shl nsw,shl nuw,lshr,lshr exact,ashr,ashr exact") {
			if i[0] != '<' {
				add(i, fmt.Sprintf("%%r = %s %s %%a, 4", op, i), i)
			} else if strings.Contains(op, " ") {
				continue // hardly any input would keep the promise in every lane
			}
			add(i, fmt.Sprintf("%%r = %s %s %%a, %%b", op, i), i, i)
		}
	}
	for n, i := range ints {
		for _, pred := range each("eq,ne,ugt,uge,ult,ule,sgt,sge,slt,sle,samesign ult") {
			compare("icmp "+pred, i)
		}
		for _, wider := range ints[n+1:] {
			for _, op := range each("zext,zext nneg,sext") {
				add(wider, fmt.Sprintf("%%r = %s %s %%a to %s", op, i, wider), i)
			}
			for _, op := range each("trunc,trunc nsw,trunc nuw") {
				add(i, fmt.Sprintf("%%r = %s %s %%a to %s", op, wider, i), wider)
			}
		}
		for _, f := range floats {
			for _, sign := range each("u,s") {
				add(f, fmt.Sprintf("%%r = %sitofp %s %%a to %s", sign, i, f), i)
				add(i, fmt.Sprintf("%%r = fpto%si %s %%a to %s", sign, f, i), f)
			}
		}
	}
	for _, f := range slices.Concat(floats, each("<2 x double>")) {
		for _, op := range each("fadd,fsub,fmul,fdiv,frem") {
			add(f, fmt.Sprintf("%%r = %s %s %%a, %%b", op, f), f, f)
		}
		add(f, fmt.Sprintf("%%r = fneg %s %%a", f), f)
	}
	for _, f := range floats {
		for _, pred := range each("oeq,ogt,oge,olt,ole,one,ord,uno,ueq,ugt,uge,ult,ule,une") {
			compare("fcmp "+pred, f)
		}
	}
	for _, op := range each("shl,shl nuw,shl nsw,lshr,lshr exact") {
		add("i128", "%r = "+op+" i128 %a, 64", "i128")
	}
	for _, op := range each("mul nuw,mul nsw,add nuw nsw") {
		add("i128", "%x = zext i64 %a to i128; %y = zext i64 %b to i128; %r = "+op+" i128 %x, %y", "i64", "i64")
	}
	add("i64", "%h = lshr i128 %a, 64; %r = trunc nuw i128 %h to i64", "i128")
	add("i32", "%h = lshr exact i32 %a, 1; %odd = trunc i32 %a to i1; %r = select i1 %odd, i32 %a, i32 %h", "i32")
	add("double", "%r = fpext float %a to double", "float")
	add("float", "%r = fptrunc double %a to float", "double")
	snippets = slices.DeleteFunc(snippets, func(s native.Snippet) bool {
		return s.Result[0] == '<' && strings.Contains(s.Code, "sh") // nor be a valid count
	})
	numerictest.Check(t, nil, 1, snippets)
}
