"""Known identities and inequalities, and some usual slips, as `hypothesis; hypothesis ⊢ goal`.

A name in `HOLES` stands for one of its options, and for the same one throughout a statement unless a digit
tells two apart. `oneof` picks anew each time. In the options of a hole with an argument, that is `ARG`.
"""

from tests.judge.structures.shapes import INTEGER, REAL, Kind

KINDS = {
    **dict.fromkeys("xyzpqw", Kind("vector", ("n",))),
    **dict.fromkeys("uv", Kind("vector", ("m",))),
    **dict.fromkeys("ABC", Kind("matrix", ("n", "n"))),
    **dict.fromkeys("JK", Kind("matrix", ("m", "n"))),
    **dict.fromkeys(["a", "b", "c", "d", "L", "mu", "G", "eta"], REAL),
    **dict.fromkeys("TNkijtmn", INTEGER),
    **dict.fromkeys("XYZ", Kind("random")),
    **dict.fromkeys("fg", Kind("function", ("n",))),
    **dict.fromkeys("hr", Kind("function")),
}

HOLES = {
    "Num": "a | b | a | 2 | -1 | 1/2 | a*b | a - 1 | -a | 0",
    "Pos": "1 | 2 | 1/2 | exp(a) | 1 + a^2",
    "Vec": "x | y | z | x | y | x - y | x + y | Num9*x | -y | y - a*z | oneof(A*x, J^T*u, softmax(x), x/a)",
    "Arg": "x | y | z | x | y | x + y | a*x | (x + y)/2 | -x | x - grad(f, x)",
    "Mat": "A | B | C | A | B | A^T | A + B | A*B | a*A | A - I | oneof(x*y^T, J^T*K, inv(A), A^2, I, -A)",
    "Sym": "A + A^T | A^T*A | x*x^T | J^T*J | a*I | A^T*A - I | x*y^T + y*x^T | -A^T*A",
    "Psd": "A^T*A | x*x^T | J^T*J | I | B*B^T + I | x*x^T + y*y^T",
    "Rect": "J | K | J | J - K | J*A | u*x^T | a*J",
    "Rand": "X | Y | X | Y | X - Y | a*X + b | X*Y | X^2 | oneof(abs(X), exp(X), X - E[X], -X, h(X), 1/X)",
    "Fn": "ARG | ARG | ARG^2 | abs(ARG) | exp(ARG) | -ARG | a*ARG | oneof(log(ARG), 1/ARG, h(ARG))",
    "Convex": "ARG^2 | abs(ARG) | exp(ARG) | exp(-ARG) | softplus(ARG) | ARG^4 | relu(ARG)",
    "Seq": "h(ARG) | h(ARG) | ARG | ARG^2 | a | a*ARG + b | oneof(1/ARG, x[ARG], a^ARG, h(ARG)^2, (-1)^ARG)",
    "Norm": "norm(ARG) | norm(ARG) | norm(ARG, 1) | norm(ARG, oo)",
    "MatNorm": "norm(ARG) | norm(ARG, fro)",
    "Size": "norm(ARG, fro) | norm(ARG) | trace(ARG) | det(ARG) | lambda_max(ARG) | lambda_min(ARG)",
    "Mod": "mu | mu | 1 | 0 | -1",
    "Lip": "L | L | L | 1 | 2 | 0",
    "Other": "y | z | y - z | A*y | a*y",
    "First": "1 | 1 | 0 | 2 | k | -1",
}

_TEXTS = {
    "vectors": """
        dot(Vec1, Vec2) <= norm(Vec1)*norm(Vec2)
        dot(Vec1, Vec2)^2 <= norm(Vec1)^2*norm(Vec2)^2
        Norm(Vec1 + Vec2) <= Norm(Vec1) + Norm(Vec2)
        abs(Norm(Vec1) - Norm(Vec2)) <= Norm(Vec1 - Vec2)
        Norm(Num*Vec) = abs(Num)*Norm(Vec)
        norm(Vec1 + Vec2)^2 + norm(Vec1 - Vec2)^2 = 2*norm(Vec1)^2 + 2*norm(Vec2)^2
        norm(Vec1 - Num*Vec2)^2 = norm(Vec1)^2 - 2*Num*dot(Vec1, Vec2) + Num^2*norm(Vec2)^2
        c > 0 ⊢ 2*dot(Vec1, Vec2) <= c*norm(Vec1)^2 + norm(Vec2)^2/c
        0 <= c <= 1 ⊢ norm(c*Vec1 + (1 - c)*Vec2)^2 <= c*norm(Vec1)^2 + (1 - c)*norm(Vec2)^2
        norm(Vec, oo) <= norm(Vec) <= norm(Vec, 1)
        norm(Vec, 1) <= oneof(sqrt(n)*norm(Vec), n*norm(Vec, oo))
        norm(Vec)^2 <= oneof(n*norm(Vec, oo)^2, norm(Vec, 1)*norm(Vec, oo))
        abs(dot(Vec1, Vec2)) <= norm(Vec1, 1)*norm(Vec2, oo)
        Norm(Vec) > 0 ⊢ Norm(Vec/Norm(Vec)) = 1
        Norm(Vec1 - Vec2) = 0 ⊢ Vec1 = Vec2
        Vec != 0 ⊢ Norm(Vec) > 0
        dot(x, y) = 0 ⊢ norm(x + y)^2 = norm(x)^2 + norm(y)^2
        norm(x) = 1; norm(y) = 1; dot(x, y) = 0 ⊢ dot(x, z)^2 + dot(y, z)^2 <= norm(z)^2
        norm(x) <= 1; norm(y) <= 1 ⊢ oneof(dot(x, y), norm(x - y)/2) <= 1
        y = x - eta*z ⊢ norm(y)^2 = norm(x)^2 - 2*eta*dot(x, z) + eta^2*norm(z)^2
        0 <= k < n ⊢ abs(Vec[k]) <= Norm(Vec)
        abs(Vec[oneof(0, 1, n - 1, n)]) <= Norm(Vec)
        Num*(Vec1 + Vec2) = Num*Vec1 + Vec2*Num
        dot(x, y)*dot(y, z)*dot(z, x) >= -norm(x)^2*norm(y)^2*norm(z)^2/8
        n = 1 ⊢ abs(dot(Vec1, Vec2)) = norm(Vec1)*norm(Vec2)
        dot(w, x) <= 0 for all w ⊢ x = 0
        2*dot(w, Vec) - norm(w)^2 <= norm(Vec)^2 for all w
    """,
    "entries": """
        sum(softmax(Vec)[i] for i) = 1
        0 < softmax(Vec)[i] <= 1 for all i
        log(softmax(Vec)[i]) = Vec[i] - logsumexp(Vec) for all i
        max(Vec[i] for i) <= logsumexp(Vec)
        logsumexp(Vec) <= max(Vec[i] for i) + log(n)
        exp(logsumexp(Vec)) = sum(exp(Vec[i]) for i)
        y[i] = x[i] + a for all i ⊢ oneof(softmax(y) = softmax(x), logsumexp(y) = logsumexp(x) + a)
        dot(softmax(x), Vec) <= max(Vec[i] for i)
        n*min(Fn(Vec[i]) for i) <= sum(Fn(Vec[i]) for i)
        max(Vec1[i] + Vec2[i] for i) <= max(Vec1[i] for i) + max(Vec2[j] for j)
        max(Fn(x[i]) for i) = -min(-Fn(x[i]) for i)
        c >= 0 ⊢ max(c*Vec[i] for i) = c*max(Vec[i] for i)
        norm(Vec, oo) = max(abs(Vec[i]) for i)
        norm(Vec, 1) = sum(abs(Vec[i]) for i)
        dot(Vec1, Vec2) = sum(Vec1[i]*Vec2[i] for i)
        sum(Fn(x[i]) + Num for i) = sum(Fn(x[i]) for i) + n*Num
        sum(x[i]*u[j] for i for j) = sum(x[i] for i)*sum(u[i] for i)
        sum(Fn(x[i]) for i)^2 <= n*sum(Fn(x[i])^2 for i)
        abs(sum(Fn(x[i]) for i)) <= sum(abs(Fn(x[i])) for i)
        x[i] <= y[i] for all i; p[i] >= 0 for all i ⊢ dot(p, x) <= sum(p[i]*y[i] for i)
        p[i] > 0 for all i ⊢ oneof(sum(p[i] for i), min(p[i] for i), sum(1/p[i] for i)) > 0
        p[i] >= 0 for all i; sum(p[i] for i) = 1 ⊢ Convex(dot(p, x)) <= sum(p[i]*Convex(x[i]) for i)
        p[i] > 0 for all i; sum(p[i] for i) = 1 ⊢ -sum(p[i]*log(p[i]) for i) <= log(n)
        p[i] > 0 for all i; q[i] > 0 for all i ⊢ sum(p[i]*log(p[i]/q[i]) for i) >= sum(p[i] - q[i] for i)
        p[i] >= 0 for all i ⊢ sum(p[i]^2 for i) <= sum(p[i] for i)^2
        sum(x[i] for i if x[i] > Num) + sum(x[i] for i if x[i] <= Num) = sum(x[i] for i)
        x[i] <= 0 for all i if i > 0 ⊢ sum(x[i] for i) <= x[0]
        max(min(Rect[i, j] for j) for i) <= min(max(Rect[i, j] for i) for j)
        sum(Rect[i, j]^2 for i for j) = norm(Rect, fro)^2
        (Rect*x)[i] = sum(Rect[i, j]*x[j] for j) for all i
        sum(x[i]*sum(y[i] for i) for i) = sum(x[j] for j)*sum(y[j] for j)
        sum(Mat[i, j] for i for j if i != j) = sum(Mat[i, j] for i for j) - trace(Mat)
    """,
    "products": """
        (Mat1*Mat2)^T = Mat2^T*Mat1^T
        trace(Mat1*Mat2) = trace(Mat2*Mat1)
        trace(Rect1*Rect2^T) = trace(Rect2^T*Rect1)
        trace(Mat1*Mat2*Mat3) = trace(Mat3*Mat1*Mat2)
        trace(Mat + Num*I) = trace(Mat) + n*Num
        trace(J*J^T + Num*eye(m)) = norm(J, fro)^2 + m*Num
        dot(u, Rect*Vec) = dot(Rect^T*u, Vec)
        x^T*Mat*y = trace(Mat*y*x^T)
        (Mat1 + Mat2)^2 = Mat1^2 + Mat1*Mat2 + Mat2*Mat1 + Mat2^2
        A*B = B*A ⊢ (A + B)*(A - B) = A^2 - B^2
        A^T*A = I ⊢ oneof(norm(A*Vec) = norm(Vec), det(A)^2 = 1, inv(A) = A^T, A*A^T = I)
        J^T*J = I ⊢ oneof(norm(J*x) = norm(x), norm(J^T*u) <= norm(u), J*J^T = eye(m))
        A*A = A; symmetric(A) ⊢ oneof(norm(A*x) <= norm(x), semidefinite(A))
        det(Mat) != 0 ⊢ oneof(Mat*inv(Mat), inv(Mat)*Mat) = I
        det(Mat) != 0 ⊢ oneof(inv(inv(Mat)) = Mat, inv(Mat^T) = inv(Mat)^T, det(inv(Mat))*det(Mat) = 1)
        det(A) != 0; det(B) != 0 ⊢ oneof(inv(A*B) = inv(B)*inv(A), inv(A) - inv(B) = inv(A)*(B - A)*inv(B))
        det(A) != 0; c != 0 ⊢ oneof(inv(c*A) = inv(A)/c, A^-2*A = inv(A))
        det(A) != 0; y = A*x ⊢ x = inv(A)*y
        oneof(inv(Mat) = inv(Mat), 0*trace(inv(Mat)) = 0, norm(inv(Mat)*x) >= 0)
        det(Mat1*Mat2) = det(Mat1)*det(Mat2)
        det(Mat^T) = det(Mat)
        det(Num*Mat) = Num^n*det(Mat)
        det(I + Vec1*Vec2^T) = 1 + dot(Vec1, Vec2)
        det(eye(m) + J*K^T) = det(I + K^T*J)
        det(A) != 0 ⊢ det(A + x*y^T) = det(A)*(1 + dot(y, inv(A)*x))
        n = 2 ⊢ det(Mat) = Mat[0, 0]*Mat[1, 1] - Mat[0, 1]*Mat[1, 0]
        symmetric(A); symmetric(B) ⊢ oneof(symmetric(A + B), symmetric(A*B*A), dot(x, A*y) = dot(y, A*x))
        symmetric(Sym)
        (Mat^T)[i, j] = Mat[j, i] for all i for all j
    """,
    "spectra": """
        oneof(semidefinite(Psd), definite(Psd + Pos*I), det(Psd) >= 0, trace(Psd) >= 0)
        semidefinite(A) ⊢ oneof(dot(Vec, A*Vec), trace(A), det(A), lambda_min(A), A[0, 0]) >= 0
        definite(A) ⊢ oneof(trace(A), det(A), lambda_min(A), A[0, 0], trace(inv(A))) > 0
        definite(A); Vec != 0 ⊢ dot(Vec, oneof(A, inv(A))*Vec) > 0
        definite(A) ⊢ oneof(definite(inv(A)), definite(A*A), semidefinite(A + inv(A) - 2*I))
        semidefinite(A) ⊢ oneof(semidefinite(B^T*A*B), semidefinite(J*A*J^T), definite(A + Pos*I))
        definite(A); det(B) != 0 ⊢ definite(B^T*A*B)
        semidefinite(A); c >= 0 ⊢ semidefinite(c*A + Psd)
        semidefinite(A); semidefinite(B) ⊢ oneof(trace(A*B) >= 0, trace(A*B) <= lambda_max(A)*trace(B))
        semidefinite(A) ⊢ dot(x, A*y)^2 <= dot(x, A*x)*dot(y, A*y)
        definite(A) ⊢ dot(x, y)^2 <= dot(x, A*x)*dot(y, inv(A)*y)
        definite(B); semidefinite(A - B) ⊢ oneof(semidefinite(inv(B) - inv(A)), det(B) <= det(A))
        definite(A) ⊢ inv(A + x*x^T) = inv(A) - inv(A)*x*x^T*inv(A)/(1 + dot(x, inv(A)*x))
        definite(A) ⊢ oneof(lambda_max(inv(A)) = 1/lambda_min(A), dot(x, inv(A)*x) >= norm(x)^2/lambda_max(A))
        definite(A) ⊢ log(det(A)) <= trace(A) - n
        symmetric(A) ⊢ lambda_min(A)*norm(Vec)^2 <= dot(Vec, A*Vec) <= lambda_max(A)*norm(Vec)^2
        symmetric(A) ⊢ n*lambda_min(A) <= trace(A) <= n*lambda_max(A)
        symmetric(A) ⊢ oneof(semidefinite(lambda_max(A)*I - A), lambda_max(A) <= norm(A))
        symmetric(A); symmetric(B) ⊢ lambda_max(A + B) <= lambda_max(A) + lambda_max(B)
        symmetric(A); lambda_min(A) > 0 ⊢ definite(A)
        symmetric(A); c >= 0 ⊢ lambda_max(c*A + b*I) = c*lambda_max(A) + b
        semidefinite(A - mu*I); semidefinite(L*I - A) ⊢ oneof(mu <= lambda_min(A), lambda_max(A) <= L)
        semidefinite(A) ⊢ oneof(lambda_max(A) <= trace(A), norm(A) = lambda_max(A))
        lambda_min(Sym) <= oneof(lambda_max(Sym), Sym[0, 0], trace(Sym)/n)
        lambda_max(-Sym) = -lambda_min(Sym)
        oneof(lambda_max(Mat) = lambda_max(Mat), 0*lambda_min(Mat) = 0)
        lambda_max(x*x^T) = norm(x)^2
        norm(Rect*Vec) <= MatNorm(Rect)*norm(Vec)
        MatNorm(Mat1*Mat2) <= norm(Mat1)*MatNorm(Mat2)
        MatNorm(Rect1 + Rect2) <= MatNorm(Rect1) + MatNorm(Rect2)
        MatNorm(Num*Rect^T) = abs(Num)*MatNorm(Rect)
        norm(Rect) <= norm(Rect, fro) <= sqrt(n)*norm(Rect)
        norm(Rect)^2 = lambda_max(Rect^T*Rect)
        trace(Mat1^T*Mat2) <= norm(Mat1, fro)*norm(Mat2, fro)
        symmetric(A); A[0, 1] != 0 ⊢ Size1(A) <= Size2(A) + oneof(0, 1)
    """,
    "ends": """
        T >= First ⊢ sum(Seq(t) - Seq(t + 1) for t in First..T) = Seq(First) - Seq(T + 1)
        T >= First - 1 ⊢ sum(Seq(t) for t in First..T + 1) = sum(Seq(t) for t in First..T) + Seq(T + 1)
        sum(Seq(t + 1) for t in First..T) = sum(Seq(t) for t in First + 1..T + 1)
        0 <= N <= T ⊢ sum(Seq(t) for t in 1..T) = sum(Seq(t) for t in 1..N) + sum(Seq(t) for t in N + 1..T)
        T >= First - 1 ⊢ sum(Num for t in First..T) = Num*(T - First + 1)
        T >= 0 ⊢ oneof(sum(t for t in 1..T) = T*(T + 1)/2, sum(2*t - 1 for t in 1..T) = T^2)
        T >= 1 ⊢ oneof(sum(1/t for t in 1..T) <= 1 + log(T), sum(1/t^2 for t in 1..T) <= 2 - 1/T)
        T >= 0 ⊢ sum(1/sqrt(t) for t in 1..T) <= 2*sqrt(T)
        T >= 0 ⊢ (1 - Num)*sum(Num^t for t in 0..T - 1) = 1 - Num^T
        0 <= a < 1 ⊢ sum(a^t for t in 0..T) <= 1/(1 - a)
        T >= 0; a >= 0; h(t + 1) <= a*h(t) for all t in 0..T - 1 ⊢ h(T) <= a^T*h(0)
        T >= 0; h(t + 1) <= h(t) - r(t) for all t in 0..T - 1 ⊢ sum(r(t) for t in 0..T - 1) <= h(0) - h(T)
        h(t) <= Seq(t) for all t in First..T ⊢ sum(h(t) for t in First..T) <= sum(Seq(t) for t in First..T)
        T >= First; h(t) > 0 for all t in First..T ⊢ oneof(sum(h(t) for t in First..T), h(T), h(First)) > 0
        T >= 1 ⊢ T*min(Seq(t) for t in 1..T) <= sum(Seq(t) for t in 1..T)
        T >= First ⊢ oneof(Seq(T), Seq(First)) <= max(Seq(t) for t in First..T)
        T >= First ⊢ oneof(max(t for t in First..T) = T, min(t for t in First..T) = First)
        sum(x[i] for i in 0..n - 1) = oneof(sum(x[i] for i), sum(x[i - 1] for i in 1..n))
        sum(sum(h(j) for j in 1..t) for t in 1..T) = sum((T - j + 1)*h(j) for j in 1..T)
        k >= 0 ⊢ Num^(k + 1) = Num*Num^k
        a != 0 ⊢ oneof(a^(k + N) = a^k*a^N, a^(-k) = 1/a^k, a^(2*k) > 0)
        k >= 0 ⊢ oneof((a*b)^k = a^k*b^k, abs(a^k) = abs(a)^k, 2^k >= k + 1, 0^k >= 0)
        k >= 0; a >= -1 ⊢ (1 + a)^k >= 1 + k*a
        k >= 0; 0 <= a <= 1 ⊢ oneof(a^k <= 1, a^(k + 1) <= a^k, (1 - a)^k <= exp(-a*k))
        k >= 0; 0 <= a <= b ⊢ a^k <= b^k
        a > 0 ⊢ oneof(log(a^k) = k*log(a), a^k > 0)
        oneof((-1)^k <= 1, (-1)^(2*k) = 1)
        oneof(0*Num^k = 0, abs(Num^k) >= 0)
    """,
    "chance": """
        E[Num*Rand1 + Rand2 + b] = Num*E[Rand1] + E[Rand2] + b
        Var[Rand] = E[Rand^2] - E[Rand]^2
        Var[Num*Rand + b] = Num^2*Var[Rand]
        Var[Rand1 + Rand2] = Var[Rand1] + Var[Rand2] + 2*(E[Rand1*Rand2] - E[Rand1]*E[Rand2])
        oneof(0 <= Var[Rand], Var[Rand] <= E[(Rand - a)^2])
        E[Rand1*Rand2]^2 <= E[Rand1^2]*E[Rand2^2]
        Convex(E[Rand]) <= E[Convex(Rand)]
        X > 0 ⊢ oneof(E[log(X)] <= log(E[X]), 1/E[X] <= E[1/X], E[sqrt(X)] <= sqrt(E[X]), E[X] > 0)
        Rand1 <= Rand2 ⊢ oneof(E[Rand1] <= E[Rand2], P[Rand1 >= a] <= P[Rand2 >= a])
        X >= 0; a > 0 ⊢ P[X >= a] <= E[X]/a
        a > 0 ⊢ P[abs(Rand - E[Rand]) >= a] <= Var[Rand]/a^2
        c > 0 ⊢ P[X >= a] <= exp(-c*a)*E[exp(c*X)]
        0 <= P[Rand > Num] <= 1
        P[Rand > Num] + P[Rand <= Num] = 1
        P[X > a or Y > b] <= P[X > a] + P[Y > b]
        P[X > a and Y > b] >= P[X > a] - P[not Y > b]
        P[Rand > Num] = E[1 if Rand > Num else 0]
        0 <= X <= 1 ⊢ oneof(Var[X] <= 1/4, Var[X] <= E[X]*(1 - E[X]), E[X^2] <= E[X], P[X > 1] = 0)
        a <= X <= b ⊢ oneof(a <= E[X], Var[X] <= (b - a)^2/4)
        a <= X <= b; E[X] = 0 ⊢ E[exp(c*X)] <= exp(c^2*(b - a)^2/8)
        -1 <= X <= 1; E[X] = 0 ⊢ E[exp(c*X)] <= oneof(exp(c^2/2), cosh(c))
        X >= 0; E[X] = 0 ⊢ oneof(X = 0, P[X > 0] = 0)
        Var[X] = 0 ⊢ X = E[X]
        X = 0 or X = 1 ⊢ oneof(E[X] = P[X = 1], Var[X] = E[X]*(1 - E[X]))
        P[X > 0] = 1 ⊢ oneof(X > 0, E[X] > 0)
        convex(h) ⊢ h(E[Rand]) <= E[h(Rand)]
        E[X] = 0 ⊢ E[norm(x + X*y)^2] = norm(x)^2 + E[X^2]*norm(y)^2
        E[sum(X*x[i] for i)] = sum(E[X]*x[i] for i)
        E[max(X, Y)] >= max(E[X], E[Y])
    """,
    "classes": """
        convex(f) ⊢ f(Arg2) >= f(Arg1) + dot(grad(f, Arg1), Arg2 - Arg1)
        convex(f); 0 <= c <= 1 ⊢ f(c*Arg1 + (1 - c)*Arg2) <= c*f(Arg1) + (1 - c)*f(Arg2)
        convex(f) ⊢ oneof(2*f((x + y)/2) <= f(x) + f(y), f(2*x - y) >= 2*f(x) - f(y))
        strongly_convex(f, Mod) ⊢ f(Arg) >= f(z) + dot(grad(f, z), Arg - z) + Mod/2*norm(Arg - z)^2
        strongly_convex(f, Mod) ⊢ dot(grad(f, x) - grad(f, y), x - y) >= Mod*norm(x - y)^2
        strongly_convex(f, Mod) ⊢ f((x + y)/2) <= (f(x) + f(y))/2 - Mod/8*norm(x - y)^2
        strongly_convex(f, mu); mu > 0 ⊢ f(x) - f(y) <= norm(grad(f, x))^2/(2*mu)
        strongly_convex(f, mu); mu >= 0 ⊢ oneof(convex(f), norm(grad(f, x) - grad(f, y)) >= mu*norm(x - y))
        smooth(f, Lip) ⊢ f(Arg2) <= f(Arg1) + dot(grad(f, Arg1), Arg2 - Arg1) + Lip/2*norm(Arg2 - Arg1)^2
        smooth(f, Lip) ⊢ f(y) >= f(x) + dot(grad(f, x), y - x) - Lip/2*norm(y - x)^2
        smooth(f, Lip) ⊢ norm(grad(f, Arg1) - grad(f, Arg2)) <= Lip*norm(Arg1 - Arg2)
        smooth(f, L); L > 0 ⊢ f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))^2/(2*L)
        smooth(f, L); 0 <= eta; eta*L <= 2; y = x - eta*grad(f, x) ⊢ f(y) <= f(x)
        smooth(f, Lip); convex(f) ⊢ Lip*dot(grad(f, x) - grad(f, y), x - y) >= norm(grad(f, x) - grad(f, y))^2
        smooth(f, L); strongly_convex(f, mu) ⊢ oneof(mu <= L, L >= 0, smooth(f, 2*L), strongly_convex(f, -L))
        convex(f); grad(f, x) = 0 ⊢ f(x) <= f(Arg)
        f(x) <= f(w) for all w ⊢ oneof(f(x) <= f(Arg), grad(f, x) = 0)
        lipschitz(f, Lip) ⊢ abs(f(Arg1) - f(Arg2)) <= Lip*norm(Arg1 - Arg2)
        lipschitz(f, Lip) ⊢ f(x) - f(y) <= Lip*norm(x - y)/oneof(1, 2, 2)
        smooth(f, Lip) ⊢ f(x) + dot(grad(f, x), y - x) <= f(y)
        lipschitz(f, Lip) ⊢ oneof(norm(grad(f, Arg)) <= Lip, Lip >= 0, lipschitz(f, Lip + 1))
        lipschitz(f, G); lipschitz(g, L) ⊢ f(x) + g(x) - f(y) - g(y) <= (G + L)*norm(x - y)
        convex(f); convex(g) ⊢ f(y) + g(y) >= f(x) + g(x) + dot(grad(f, x) + grad(g, x), y - x)
        x = y ⊢ oneof(f(x) = f(y), grad(f, x) = grad(f, y), f(x - y) = f(0*x))
        increasing(h); a <= b ⊢ oneof(h(a) <= h(b), h(a) <= h(b + 1), h(h(a)) <= h(h(b)), h(-b) <= h(-a))
        increasing(h) ⊢ oneof(grad(h, Num) >= 0, (h(a) - h(b))*(a - b) >= 0)
        increasing(h); h(a) < h(b) ⊢ a < b
        convex(h) ⊢ oneof(h(b) >= h(a) + grad(h, a)*(b - a), 2*h(a) <= h(a - 1) + h(a + 1))
        convex(h); increasing(h); convex(f) ⊢ 2*h(f((x + y)/2)) <= h(f(x)) + h(f(y))
        smooth(h, Lip) ⊢ abs(grad(h, a) - grad(h, b)) <= Lip*abs(a - b)
        lipschitz(h, Lip) ⊢ h(Num1) - h(Num2) <= Lip*abs(Num1 - Num2)
        oneof(smooth(f, L), strongly_convex(f, mu)) ⊢ oneof(1, -1)*(f(x) + f(-x) - 2*f(0*x)) <= 0
    """,
    "gradients": """
        diff(dot(x, Other), x) = Other
        diff(dot(x, Mat*x), x) = (Mat + Mat^T)*x
        symmetric(A) ⊢ diff(x^T*A*x/2 - dot(y, x), x) = A*x - y
        diff(norm(Rect*x - u)^2, x) = 2*Rect^T*(Rect*x - u)
        diff(Num*norm(x - Other)^2, x) = 2*Num*(x - Other)
        x != 0 ⊢ diff(norm(x), x) = x/norm(x)
        diff(logsumexp(Num*x), x) = Num*softmax(Num*x)
        diff(softmax(x)[0], x)[0] = softmax(x)[0]*(1 - softmax(x)[0])
        d = x[0] ⊢ diff(sum(Fn(x[i]) for i), x)[0] = diff(Fn(d), d)
        diff(sum(x[i]^3 for i), x)[j] = 3*x[j]^2 for all j
        x[i] > 0 for all i ⊢ diff(sum(x[i]*log(x[i]) for i), x)[0] = log(x[0]) + 1
        diff(norm(x - Other)^4, x) = 4*norm(x - Other)^2*(x - Other)
        diff(softplus(dot(x, y)), x) = sigmoid(dot(x, y))*y
        diff(dot(x, y)*dot(x, z), x) = dot(x, z)*y + dot(x, y)*z
        diff(norm(Vec1 + c*Vec2)^2, c) = 2*dot(Vec2, Vec1 + c*Vec2)
        diff(trace(c*Mat1*(Mat2 + c*I)), c) = trace(Mat1*Mat2) + 2*c*trace(Mat1)
        diff(sum(c^2*Seq(t) for t in 1..T), c) = 2*c*sum(Seq(t) for t in 1..T)
        diff(diff(norm(x - c*y)^2, c), c) = 2*norm(y)^2
        diff(c*Fn(c), c) = Fn(c) + c*diff(Fn(c), c)
        oneof(diff(trace(A*B), A) = B^T, diff(dot(u, J*x), J) = u*x^T, diff(norm(J, fro)^2, J) = 2*J)
        y = Num*x ⊢ diff(dot(x, y), x) = y
    """,
}

FAMILIES = {family: [line.strip() for line in text.strip().splitlines()] for family, text in _TEXTS.items()}
