package llirmodule

import (
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// readHeader sets all of g but its name and its definition.
func (table *typeTable) readHeader(g *ir.Global, theirs value.Named) {
	g.Defined, g.Attrs = isDefined(theirs), ir.FuncAttrs{}
	address := theirs.Type().(*types.PointerType)
	content := address.ElemType
	switch theirs := theirs.(type) {
	case *llir.Global:
		content = theirs.ContentType // llir does not update the pointer type when this changes
		g.Kind, g.Linkage, g.Section, g.Align = ir.Variable, linkage(theirs.Linkage), theirs.Section, alignment(theirs.Align)
		g.Constant, g.ExternallyInitialized = theirs.Immutable, theirs.ExternallyInitialized
		g.ThreadLocal, g.UnnamedAddr = theirs.TLSModel != enum.TLSModelNone, theirs.UnnamedAddr == enum.UnnamedAddrUnnamedAddr
		readFuncAttrs(&g.Attrs, theirs.FuncAttrs)
	case *llir.Func:
		g.Kind, g.Linkage, g.Section, g.Align = ir.Function, linkage(theirs.Linkage), theirs.Section, alignment(theirs.Align)
		g.UnnamedAddr = theirs.UnnamedAddr == enum.UnnamedAddrUnnamedAddr
		g.ForeignABI = theirs.CallingConv == enum.CallingConvWin64 || theirs.CallingConv == enum.CallingConvX86_64SysV
		readFuncAttrs(&g.Attrs, theirs.FuncAttrs)
		g.Unusual = theirs.GC != "" || theirs.Prefix != nil || theirs.Prologue != nil || irtext.IsInstrumented(g.Attrs)
		g.Params = make([]ir.ParamAttrs, len(theirs.Sig.Params))
		for i, param := range theirs.Params {
			g.Params[i] = table.paramAttrs(param.Attrs)
		}
	case *llir.Alias:
		g.Kind, g.Linkage = ir.Alias, linkage(theirs.Linkage)
	case *llir.IFunc:
		g.Kind, g.Linkage = ir.IFunc, linkage(theirs.Linkage)
	}
	g.Typ, g.Content = table.typeOf(address), table.typeOf(content)
}

func isDefined(global value.Named) bool {
	switch global := global.(type) {
	case *llir.Global:
		return global.Init != nil
	case *llir.Func:
		return len(global.Blocks) > 0
	}
	return true
}

func linkage(l enum.Linkage) ir.Linkage {
	if l == enum.LinkageNone || l == enum.LinkageExternal {
		return ir.External
	}
	return ir.Linkage(l.String())
}

func readFuncAttrs(attrs *ir.FuncAttrs, list []llir.FuncAttribute) {
	setString := func(key, value string) {
		if attrs.Strings == nil {
			attrs.Strings = map[string]string{}
		}
		attrs.Strings[key] = value
	}
	for _, attr := range list {
		switch attr := attr.(type) {
		case enum.FuncAttr:
			irtext.SetAttribute(attrs, attr.String())
		case llir.AttrString:
			setString(string(attr), "")
		case llir.AttrPair:
			setString(attr.Key, attr.Value)
		case *llir.AttrGroupDef:
			readFuncAttrs(attrs, attr.FuncAttrs)
		}
	}
}

func (table *typeTable) paramAttrs(list []llir.ParamAttribute) (attrs ir.ParamAttrs) {
	for _, attr := range list {
		switch attr := attr.(type) {
		case llir.Align:
			attrs.Align = alignment(attr)
		case llir.Byval:
			attrs.ByVal = table.typeOf(attr.Typ)
		case llir.SRet:
			attrs.Result = true
		case llir.InAlloca, llir.Preallocated:
			attrs.Special = true
		case enum.ParamAttr:
			attrs.SignExt = attrs.SignExt || attr == enum.ParamAttrSignExt
			attrs.ZeroExt = attrs.ZeroExt || attr == enum.ParamAttrZeroExt
			attrs.Special = attrs.Special || attr == enum.ParamAttrSwiftError
		}
	}
	return attrs
}
