"""Functions that JavaScript lacks. A program carries those that it names."""

import re

_HELPERS = {
    # C's pow, which unlike JavaScript's gives 1 for 1^NaN and (±1)^∞.
    "$pow": "(a,b)=>a==1||a==-1&&Math.abs(b)==1/0?1:a**b",
    "$even": "a=>{let r=Math.round(a);return r-a==.5&&r%2?r-1:r}",
    "$next": """(a,b)=>{if(a!=a||b!=b)return NaN;if(a==b)return b;if(a==0)return Math.sign(b)*5e-324;
        let f=Float64Array.of(a);new BigInt64Array(f.buffer)[0]+=a<b==a>0?1n:-1n;return f[0]}""",
    # Abramowitz and Stegun 7.1.6, a series with no cancellation.
    "$erf": """x=>{if(!(Math.abs(x)<2))return Math.sign(x)*(1-$erfc(Math.abs(x)));
        let s=1;for(let k=65;k>1;k-=2)s=1+s*2*x*x/k;return 1.1283791670955126*x*s*Math.exp(-x*x)}""",
    # The even part of the continued fraction 7.1.14.
    "$erfc": """x=>{if(!(x>=1))return x<=-1?2-$erfc(-x):x==x?1-$erf(x):x;if(x>28)return 0;
        let q=x*x,t=0;for(let k=6+(110/q|0);k>0;k--)t=k*(k-.5)/(q+2*k+.5-t);
        return .5641895835477563*x*Math.exp(-q)/(q+.5-t)}""",
    # The inverse of erf, by Newton's method on log erfc in the tails.
    "$probit": """y=>{let a=Math.abs(y),x=Math.sqrt(-Math.log1p(-a*a));if(!(a<1))return a==1?y/0:NaN;
        for(let k=0;k<8;k++){let e=$erfc(x);
        x+=(a<.5?a-$erf(x):e*Math.log(e/(1-a)))*Math.exp(x*x)/1.1283791670955126}return Math.sign(y)*x}""",
    # Giles (2010), "Approximating the erfinv function", in single precision.
    "$giles": """x=>{let w=-Math.log((1-x)*(1+x));if(w<5){w-=2.5;
        return x*(1.50140941+w*(.246640727+w*(-.00417768164+w*(-.00125372503+w*(.00021858087+w*(-4.39150654e-6
        +w*(-3.5233877e-6+w*(3.43273939e-7+w*2.81022636e-8))))))))}if(w==1/0)return x*w;w=Math.sqrt(w)-3;
        return x*(2.83297682+w*(1.00167406+w*(.00943887047+w*(-.0076224613+w*(.00573950773+w*(-.00367342844
        +w*(.00134934322+w*(.000100950558-w*.000200214257))))))))}""",
    # erfc in single precision: the exponent is a polynomial fit in 1 / (1 + |x| / 2).
    "$tail": """x=>{let t=1/(1+Math.abs(x)/2),e=t*Math.exp(-x*x-1.2655546476+t*(1.0012675552
        +t*(.3587549929+t*(.2012546217+t*(-.6227346045+t*(1.4532911727+t*(-3.2089521948
        +t*(3.8752683156+t*(-2.5451614786+t*(.8788350266+t*(-.1262687535)))))))))));return x<0?2-e:e}""",
    # XLA's rational function for single precision, by Estrin's scheme. It is five times as fast as `Math.tanh`.
    "$tanh": """x=>{let s=x*x,f=s*s;return s>63.981?x>0?1:-1:x*(.00489352455891786+s*.000637261928875436
        +f*(1.48572235717979e-5+s*5.12229709037114e-8)
        +f*f*(-8.60467152213735e-11+s*2.00018790482477e-13-f*2.76076847742355e-16))
        /(.00489352518554385+s*.002268434632439+f*(.000118534705686654+s*1.19825839466702e-6))}""",
    # exp and log1p in single precision, by series that the engine can inline. Its own are calls to a library.
    "$twos": "Float64Array.from({length:256},(_,k)=>2**(k-128))",
    "$exp": """x=>{if(!(x>-87&&x<88))return Math.exp(x);
        let k=Math.floor(x*1.4426950408889634+.5),r=x-k*.6931471805599453,q=r*r;
        return $twos[k+128|0]*(1+r+q*(.5+r*(1/6)+q*(1/24+r*(1/120)+q*(1/720+r*(1/5040)+q*(1/40320)))))}""",
    "$logp": """x=>{if(!(x>-.5&&x<=1))return Math.log1p(x);let s=x/(2+x),q=s*s,f=q*q;
        return s*(2+q*(2/3)+f*(.4+q*(2/7)+f*(2/9+q*(2/11)+f*(2/13+q*(2/15)))))}""",
    "$quotient": "(a,b)=>Math.floor(a/b)",
    "$modulo": "(a,b)=>a-b*Math.floor(a/b)",
    # Stirling's series, after reflection and recurrence.
    "$lgamma": """x=>{if(Math.abs(x)==1/0)return 1/0;
        if(x<0)return Math.log(Math.PI/Math.abs(Math.sin(Math.PI*(x-Math.round(x)))))-$lgamma(1-x);
        let p=1;for(;x<15;x++)p*=x;let r=1/(x*x);
        return(x-.5)*Math.log(x)-x+.9189385332046728-Math.log(Math.abs(p))
        +(1/12-r*(1/360-r*(1/1260-r*(1/1680-r/1188))))/x}""",
    "$digamma": """x=>{if(x<=0)return x==Math.floor(x)?NaN:$digamma(1-x)-Math.PI/Math.tan(Math.PI*(x-Math.round(x)));
        let s=0;for(;x<15;x++)s+=1/x;let r=1/(x*x);
        return Math.log(x)-s-.5/x-r*(1/12-r*(1/120-r*(1/252-r*(1/240-r/132))))}""",
    # Puts in `p` the stable order of the `n` keys that lie `d` apart from `o`. NaN comes last.
    "$order": """(p,o,n,d,...keys)=>{let l=[],[f]=keys;for(let i=0;i<n;i++)l.push(o+i*d);
        l.sort((i,j)=>{if(f[i]<f[j])return -1;if(f[i]>f[j])return 1;
        for(let k of keys){let c=k[i]-k[j]||(k[i]!=k[i])-(k[j]!=k[j]);if(c)return c}return 0});
        for(let i=0;i<n;i++)p[o+i*d]=(l[i]-o)/d}""",
}


def helpers_for(code: str) -> list[str]:
    """Definitions of the helpers that the code uses, and of those that they use."""
    found: dict[str, str] = {}
    unread = [code]
    while unread:
        for name in re.findall(r"\$[a-z]+", unread.pop()):
            if name not in found:
                found[name] = re.sub(r"\n *", "", _HELPERS[name])
                unread.append(found[name])
    return [f"{name}={source}" for name, source in found.items()]
